#include "revisions/bisect.hpp"

#include <gtest/gtest.h>

#include <map>

namespace caseprof::revisions {
namespace {

constexpr double undecided = -1;

// Each first bad commit, after those that may be it too.
std::vector<std::vector<std::size_t>> culprits_among(const std::vector<double>& costs) {
  std::map<std::pair<std::size_t, std::size_t>, compare::Comparison> compared;
  const CompareCommits compare_commits = [&](std::size_t good, std::size_t other) {
    const double change = costs[other] / costs[good] - 1;
    compare::MetricChange metric{.kind = {"cpu"}, .cost = {costs[good], costs[other], {change}}};
    if (costs[other] != undecided)
      metric.verdict = change > 0.03 ? compare::Verdict::slower : compare::Verdict::same;
    return &(compared[{good, other}] = {.cases = {{.id = {"", "case"}, .metrics = {metric}}}});
  };
  std::vector<std::vector<std::size_t>> found;
  bisect(symptoms_of(*compare_commits(0, costs.size() - 1)), costs.size(), 0.03, compare_commits,
         [&](const Culprit& culprit) { found.emplace_back(culprit.doubtful).push_back(culprit.first_bad); });
  return found;
}

using Found = std::vector<std::vector<std::size_t>>;

TEST(Bisect, FindsAStepAnywhere) {
  for (std::size_t step = 1; step < 16; ++step) {
    std::vector<double> costs(step, 100);
    costs.resize(16, 110);
    EXPECT_EQ(culprits_among(costs), Found{{step}});
  }
}

TEST(Bisect, FindsEachOfSeveral) {
  EXPECT_EQ(culprits_among({100, 100, 110, 110, 110, 150, 150}), (Found{{2}, {5}}));
}

TEST(Bisect, NeverTakesUndecidedForGood) {
  EXPECT_EQ(culprits_among({100, 100, undecided, undecided, 110, 110}), (Found{{2, 3, 4}}));
  EXPECT_EQ(culprits_among({100, 110, 110, undecided, 110, 110}), Found{{1}});
}

}  // namespace
}  // namespace caseprof::revisions
