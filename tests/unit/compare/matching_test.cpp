#include "compare/matching.hpp"

#include <gtest/gtest.h>

namespace caseprof::compare {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

Pairs matched(const std::vector<Listed>& before, const std::vector<Listed>& after) {
  Pairs pairs;
  for (const Match& match : match_cases(before, after, "old", "new"))
    pairs.emplace_back(static_cast<int>(match.before.value_or(-1)),
                       static_cast<int>(match.after.value_or(-1)));
  return pairs;
}

TEST(Matching, IgnoresTheProgramsNames) {
  EXPECT_EQ(matched({{{"old", "gone"}}, {{"old", "a"}}, {{"old", "a", 2}}},
                    {{{"new", "a", 2}}, {{"new", "a"}}, {{"new", "b"}}}),
            (Pairs{{2, 0}, {1, 1}, {-1, 2}, {0, -1}}));
}

TEST(Matching, NeedsTheSuiteForAnAmbiguousName) {
  EXPECT_EQ(matched({{{"x", "a"}}, {{"y", "a"}}, {{"z", "a"}}}, {{{"y", "a"}}, {{"w", "a"}}}),
            (Pairs{{1, 0}, {-1, 1}, {0, -1}, {2, -1}}));
}

TEST(Matching, PairsTwoPlainCommandsButNotTwoTests) {
  EXPECT_EQ(matched({{{"old", "old"}, true}}, {{{"new", "new"}, true}}), (Pairs{{0, 0}}));
  EXPECT_THROW(matched({{{"s", "a"}}}, {{{"s", "b"}}}), std::runtime_error);
}

}  // namespace
}  // namespace caseprof::compare
