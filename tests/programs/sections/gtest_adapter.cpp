#include <caseprof/gtest.hpp>

#include "spin.h"

CASEPROF_PROFILE_TESTS({.profilers = {caseprof::Profiler::cpu}, .threads = caseprof::Threads::current});

extern "C" FRAME void before() { SPIN_MS(20); }
extern "C" FRAME void inside() { SPIN_MS(30); }

struct Store : testing::Test {
  static void SetUpTestSuite() { before(); }
};

TEST_F(Store, Passes) { inside(); }
TEST_F(Store, Fails) { FAIL(); }
TEST_F(Store, Skips) { GTEST_SKIP(); }

TEST(DISABLED_Flaky, FailsAtFirst) {
  static int runs = 0;
  inside();
  EXPECT_GT(++runs, 1);
}
