#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/syscall.h>

#include <csignal>

#include "one_process.hpp"

extern "C" {
FRAME void shared_set_up() { SPIN_MS(30); }
FRAME void at_length() { SPIN_MS(150); }
FRAME void briefly() {
  for (const std::int64_t end_us = thread_cpu_us() + 300; thread_cpu_us() < end_us;) {
    for (int turn = 0; turn < 10'000; ++turn) asm volatile("");
  }
}
}

namespace {

#define ONE(name) \
  TEST(Scene, name) { ::name(); }
ONE_PROCESS_TESTS(ONE)

struct Prepared : testing::Test {
  static void SetUpTestSuite() { shared_set_up(); }
  static void TearDownTestSuite() { shared_set_up(); }
};
TEST_F(Prepared, Passes) {}

struct Unprepared : testing::Test {
  static void SetUpTestSuite() { FAIL() << "no database"; }
};
TEST_F(Unprepared, Fails) {}

TEST(Ending, Fails) { FAIL(); }
struct Ending7 : testing::Test {
  static void TearDownTestSuite() { std::exit(7); }
};
TEST_F(Ending7, Passes) {}

struct Broken : testing::Test {
  static void SetUpTestSuite() { std::abort(); }
};
TEST(BeforeBroken, Passes) {}
TEST_F(Broken, NeverRuns) {}
TEST(AfterBroken, Passes) {}

TEST(Piped, Fails) {
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  const int output = ::dup(STDOUT_FILENO);
  ::dup2(ends[1], STDOUT_FILENO);
  std::printf("%5000s\n", "unread");
  ADD_FAILURE();
  std::fflush(stdout);
  ::dup2(output, STDOUT_FILENO);
}
TEST(Piped, Follows) { std::puts("said after the pipe"); }

struct Brief : testing::TestWithParam<int> {};
TEST_P(Brief, Works) { briefly(); }
INSTANTIATE_TEST_SUITE_P(Split, Brief, testing::Range(0, 500));
TEST(Split, Long) { at_length(); }

// Through libc's own function, past any that is preloaded.
void mask_all_signals(int how) {
  const auto call = reinterpret_cast<long (*)(long, ...)>(dlsym(dlopen("libc.so.6", RTLD_LAZY), "syscall"));
  const std::uint64_t all = UINT64_MAX;
  ASSERT_EQ(call(SYS_rt_sigprocmask, how, &all, nullptr, sizeof all), 0);
}
TEST(Delay, Begins) {
  mask_all_signals(SIG_BLOCK);
  at_length();
}
TEST(Delay, Ends) { mask_all_signals(SIG_UNBLOCK); }

}  // namespace
