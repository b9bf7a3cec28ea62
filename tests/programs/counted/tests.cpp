#include <gtest/gtest.h>
#include <valgrind/valgrind.h>

#include <fstream>

#include "work.h"

namespace {

[[gnu::constructor]] void costly_start() {
  relieved();
  if (RUNNING_ON_VALGRIND != 0) std::ofstream("starts", std::ios::app) << "under Valgrind\n";
}

TEST(Count, Fixed) { fixed_work(); }
TEST(Count, Grows) {
  fixed_work();
  planted();
}
TEST(Count, Shrinks) { relieved(); }
TEST(Count, Varies) { random_work(); }
TEST(Count, Threads) { threaded_work(); }
TEST(Count, Forks) { forked_work(); }
TEST(Count, Misses) { touch_lines(); }
TEST(Count, Objects) {
  const bool is_simulated = RUNNING_ON_VALGRIND != 0;
  EXPECT_FALSE(is_simulated);
}
TEST(Time, Naps) { nap(); }

}  // namespace
