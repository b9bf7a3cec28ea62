#include <gtest/gtest.h>

#include <csignal>

#include "spin.h"

namespace {

void work_and_abort() {
  SPIN_MS(30);
  std::fputs("last words", stderr);
  std::abort();
}

void expect_deaths(const char* style) {
  GTEST_FLAG_SET(death_test_style, style);
  EXPECT_EXIT(work_and_abort(), testing::KilledBySignal(SIGABRT), "^last words$");
  EXPECT_EXIT(std::exit(3), testing::ExitedWithCode(3), "^$");
}

// The fast style complains of any thread that a profiler adds.
TEST(DeathTest, Fast) { expect_deaths("fast"); }
TEST(DeathTest, Threadsafe) { expect_deaths("threadsafe"); }

}  // namespace
