#include <gtest/gtest.h>

#include "work.h"

namespace {

TEST(Cost, Slower) { slower_work(); }
TEST(Cost, Rearranged) { rearranged_work(); }
TEST(Cost, Steady) { steady(); }
TEST(Cost, Allocates) { allocate_blocks(); }
TEST(Cost, Waits) { wait_a_while(); }
TEST(Fate, Breaks) { EXPECT_FALSE(is_new); }
TEST(Fate, AlwaysFails) { FAIL(); }

struct Empty : testing::Test {
  void TestBody() override {}
};

[[maybe_unused]] const auto* const one_sided =
    testing::RegisterTest("Fate", is_new ? "Added|<b>@x" : "Removed", nullptr, nullptr, __FILE__, __LINE__,
                          [] { return new Empty; });

}  // namespace
