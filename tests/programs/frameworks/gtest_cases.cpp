// Tests for every way in which a case can end.

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "scripted.hpp"
#include "spin.h"

extern "C" FRAME void last_work() { SPIN_MS(30); }

namespace {

TEST(Plain, First) {}
TEST(Plain, Second) {}

struct Sized : testing::TestWithParam<int> {};
TEST_P(Sized, Holds) {}
INSTANTIATE_TEST_SUITE_P(Small, Sized, testing::Values(1, 2));

TEST(Quiet, Skips) { GTEST_SKIP() << "not today"; }
TEST(Quiet, DISABLED_Test) { std::puts("<disabled test ran>"); }
TEST(DISABLED_Quiet, Suite) {}

TEST(Fault, Fails) {
  last_work();
  FAIL() << "wrong answer: größer \xff";
}

TEST(Fault, Crashes) {
  last_work();
  std::raise(SIGSEGV);
}

TEST(Fault, IsKilled) {
  last_work();
  std::raise(SIGKILL);
}

TEST(Fault, ExitsEarly) {
  last_work();
  std::exit(0);
}

// Never ends; nor do its child, and a daemon that has left its session. The file "pids" names all three.
TEST(Hang, WithChildren) {
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGINT, SIG_IGN);
  const auto note_pid = [] { std::ofstream("pids", std::ios::app) << ::getpid() << '\n'; };
  if (::fork() == 0) {
    if (::fork() == 0) {
      ::setsid();
      if (::fork() != 0) ::_exit(0);
    }
    note_pid();
    for (;;) ::pause();
  }
  last_work();
  note_pid();
  for (;;) ::pause();
}

TEST(Last, Passes) {}

// These two end only if they run at the same time.
void meet(const char* own, const char* other) {
  std::ofstream(own).put('\n');
  while (::access(other, F_OK) != 0) ::usleep(1000);
}
TEST(Meet, Left) { meet("left", "right"); }
TEST(Meet, Right) { meet("right", "left"); }

TEST(Repeat, Short) {
  SPIN_MS(1);
  std::puts("<one run>");
}

TEST(Repeat, OncePerProcess) {
  static int runs = 0;
  SPIN_MS(1);
  EXPECT_EQ(++runs, 1);
}

TEST(Repeat, FailsOnlySecondTime) {
  static int runs = 0;
  EXPECT_NE(++runs, 2);
}

TEST(Repeat, ExitsSecondTime) {
  static int runs = 0;
  if (++runs == 2) std::exit(0);
}

TEST(Death, Forked) { EXPECT_EXIT(::_exit(4), testing::ExitedWithCode(4), ""); }

TEST(Death, Reexecuted) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(::_exit(4), testing::ExitedWithCode(4), "");
}

TEST(Nested, SeesNoSettings) {
  for (char** variable = environ; *variable; ++variable) {
    EXPECT_EQ(std::string_view(*variable).find("GTEST_"), std::string_view::npos) << *variable;
  }
}

struct Scripted : testing::Test {
  explicit Scripted(std::size_t position) : number(position) {}
  void TestBody() override { announce(number); }
  std::size_t number;
};

[[maybe_unused]] const bool scripted_tests = [] {
  std::size_t number = 0;
  for (const std::string& name : scripted_names()) {
    testing::RegisterTest("Named", name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [number] { return new Scripted(number); });
    ++number;
  }
  return true;
}();

}  // namespace
