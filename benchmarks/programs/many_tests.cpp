// 1,000 tests of 1 ms behind 20 ms of start-up. It counts its own CPU time, so the sizes hold on any machine.
#include <gtest/gtest.h>

#include <cstdint>
#include <ctime>

namespace {

double cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

[[gnu::noinline]] std::uint64_t mix_for(double ms) {
  std::uint64_t state = 1;
  for (const double end = cpu_ms() + ms; cpu_ms() < end;) {
    for (int step = 0; step < 5'000; ++step) state = (state ^ state >> 7) * 6364136223846793005 + 1;
  }
  return state;
}

class Mix : public testing::TestWithParam<int> {};

TEST_P(Mix, Briefly) { EXPECT_NE(mix_for(1), 0U); }
INSTANTIATE_TEST_SUITE_P(Many, Mix, testing::Range(0, 1000));

}  // namespace

int main(int count, char** arguments) {
  if (mix_for(20) == 0) return 2;
  testing::InitGoogleTest(&count, arguments);
  return RUN_ALL_TESTS();
}
