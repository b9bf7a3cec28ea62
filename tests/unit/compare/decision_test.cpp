#include "compare/decision.hpp"

#include <gtest/gtest.h>

#include <deque>

#include "compare/metric_change.hpp"
#include "compare/student.hpp"

namespace caseprof::compare {
namespace {

constexpr Rules in_turns{.is_paired = true};
constexpr Rules recorded_apart{};
constexpr Circumstances of_benchmark{.is_per_iteration = true};

// Ten rounds, whose changes lie `noise` to either side of `change`.
MetricChange timed(double change, double noise) {
  std::deque<Measure> measures;
  Series series{.is_paired = true};
  for (int round = 0; round < 10; ++round) {
    const MetricKind kind{.name = "cpu", .unit = "nanoseconds", .witness = Witness::time};
    series.before.push_back(&measures.emplace_back(Measure{kind, 1000}));
    series.after.push_back(
        &measures.emplace_back(Measure{kind, 1000 * (1 + change + noise * (round - 4.5) / 4.5)}));
  }
  return judge_metric(series, in_turns.threshold, 0.01);
}

MetricChange counted(std::vector<double> before, std::vector<double> after) {
  const MetricKind kind{.name = "instructions", .unit = "count", .witness = Witness::count};
  const Measure then{.kind = kind, .is_exact = true, .repeats = std::move(before)};
  const Measure now{.kind = kind, .is_exact = true, .repeats = std::move(after)};
  return judge_metric({{&then}, {&now}}, in_turns.threshold, 0.01);
}

MetricChange counted(double change) { return counted({1e6, 1e6}, {1e6 * (1 + change), 1e6 * (1 + change)}); }

std::string decided(MetricChange time, MetricChange count, const Rules& rules = in_turns,
                    Circumstances known = of_benchmark) {
  std::vector metrics{std::move(time), std::move(count)};
  decide(metrics, rules, known);
  const MetricChange& cost = metrics.front();
  EXPECT_FALSE(metrics.back().is_regression());
  return std::string(cost.is_suspect ? "suspect" : name_of(cost.verdict)) + " by " + cost.kind.name;
}

bool is_firm(MetricChange time, MetricChange count, const Rules& rules = in_turns) {
  std::vector metrics{std::move(time), std::move(count)};
  decide(metrics, rules, of_benchmark);
  return is_decision_firm(metrics, rules, of_benchmark, 10);
}

TEST(Decision, TimeDecidesWhereItCan) {
  EXPECT_EQ(decided(timed(0.3, 0.05), counted(0)), "slower by cpu");
  EXPECT_EQ(decided(timed(0.3, 0.05), counted(-0.2)), "slower by cpu");
  EXPECT_EQ(decided(timed(0, 0.01), counted(0.2)), "same by cpu");
  EXPECT_EQ(decided(timed(-0.02, 0.05), counted(0.2)), "same by cpu");
}

TEST(Decision, ElseACountThatRepeats) {
  EXPECT_EQ(decided(timed(0, 0.2), counted(0.04)), "slower by instructions");
  EXPECT_EQ(decided(timed(0, 0.2), counted(-0.04)), "faster by instructions");
  EXPECT_EQ(decided(timed(0.05, 0.2), counted(0)), "same by instructions");
  EXPECT_EQ(decided(timed(0.05, 0.2), counted({1e6, 1.1e6}, {2e6, 2.1e6})), "suspect by cpu");
}

TEST(Decision, AnotherLayoutIsNoRegression) {
  EXPECT_EQ(decided(timed(0.04, 0.005), counted(0)), "same by instructions");
}

TEST(Decision, ALevelCountWaitsWhileTimeLooksWorse) {
  const Rules hurried{.is_paired = true, .is_hurried = true};
  for (const Rules& rules : {in_turns, hurried}) {
    EXPECT_FALSE(is_firm(timed(0.15, 0.4), counted(0), rules));
    EXPECT_TRUE(is_firm(timed(0, 0.1), counted(0), rules));
  }
  EXPECT_FALSE(is_firm(timed(0, 0.2), counted(0.1)));
  EXPECT_TRUE(is_firm(timed(0, 0.2), counted(0.1), hurried));
}

TEST(Decision, FoldersMayDifferByTheirMachines) {
  const MetricChange none = counted({1e6, 2e6}, {1e6, 2e6});
  EXPECT_EQ(decided(timed(0.32, 0.01), none, recorded_apart), "suspect by cpu");
  EXPECT_EQ(decided(timed(0.32, 0.01), counted(0), recorded_apart), "same by instructions");
  EXPECT_EQ(decided(timed(-0.2, 0.01), counted(0.04), recorded_apart), "slower by instructions");
  EXPECT_EQ(decided(timed(2, 0.01), none, recorded_apart), "slower by cpu");
  EXPECT_EQ(decided(timed(2, 0.01), counted(2), recorded_apart, {.is_same_code = true}), "suspect by cpu");
}

TEST(Decision, StartUpNeitherHidesNorMakesAChange) {
  EXPECT_EQ(decided(timed(0, 0.01), counted(0.2), in_turns, {.is_mostly_start_up = true}),
            "slower by instructions");
  EXPECT_EQ(decided(timed(0, 0.2), counted({1500, 1500}, {1800, 1800}), in_turns, {}),
            "same by instructions");
}

// Against the tabulated quantiles 4.303 and 3.182.
TEST(Student, GivesTheKnownIntervals) {
  const auto reach = [](const std::vector<double>& values) {
    return paired_mean_shift(values, 0.05).interval.value_or(Interval{}).high / standard_error_of(values);
  };
  EXPECT_NEAR(reach({-1, 0, 1}), 4.303, 0.001);
  EXPECT_NEAR(reach({-2, -1, 1, 2}), 3.182, 0.001);
}

}  // namespace
}  // namespace caseprof::compare
