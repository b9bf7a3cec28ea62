#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "compare/case_change.hpp"
#include "compare/looks.hpp"

namespace caseprof::compare {
namespace {

// A machine whose speed drifts, and on which one run in ten is held up.
class Simulation {
 public:
  explicit Simulation(double noise) : noise_(noise) {}

  // The case is half `planted` and half `steady`; `planted` gets slower by that fraction of itself.
  void add_round(double slowdown) {
    const double drift = std::exp(drift_ * normal_(random_));
    before.push_back(round(drift, 0));
    after.push_back(round(drift, slowdown));
  }
  void restart(std::size_t rounds, double slowdown) {
    before.clear();
    after.clear();
    while (before.size() < rounds) add_round(slowdown);
  }
  void stop_drifting() { drift_ = 0; }
  CaseChange compare(const Rules& rules) const { return compare_case({before, after}, rules, names); }
  CaseChange run_until_settled(double slowdown, const Rules& rules) {
    restart(1, slowdown);
    while (before.size() < 60 && !is_settled({before, after}, rules, names)) add_round(slowdown);
    return compare(rules);
  }

  Names names;
  std::vector<Observation> before, after;

 private:
  Observation round(double drift, double slowdown) {
    constexpr int samples = 200;
    const double delay = random_() % 10 == 0 ? 1.4 : 1;
    const double cost = 1000 * (1 + slowdown / 2) * drift * delay * std::exp(noise_ * normal_(random_));
    const double share =
        std::binomial_distribution(samples, (1 + slowdown) / (2 + slowdown))(random_) / double{samples};
    return {.measures = {{.kind = {"cpu", "nanoseconds", "cpu", "cpu"},
                          .value = cost,
                          .shares = {.own = {{names.intern({"planted"}), share, share, 0, 1, true},
                                             {names.intern({"steady"}), 1 - share, 1 - share, 0, 1, true}},
                                     .samples = samples}}}};
  }

  double noise_;
  double drift_ = 0.2;
  std::mt19937 random_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::normal_distribution<double> normal_;
};

bool covers(const Estimate& estimate, double truth) {
  return estimate.interval.value().low <= truth && truth <= estimate.interval.value().high;
}

std::vector<double> one_to(std::size_t last) {
  std::vector<double> values(last);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

// The critical values at 5%, two-sided, are 8 for ten pairs, and 2 for five against five.
TEST(RankInterval, AgreesWithWilcoxonsTables) {
  const Estimate paired = paired_shift(one_to(10), 0.05);
  EXPECT_EQ(std::tuple(paired.interval.value().low, paired.value, paired.interval.value().high),
            std::tuple(3, 5.5, 8));
  const Estimate unpaired = unpaired_shift(std::vector<double>{0, 10, 20, 30, 40}, one_to(5), 0.05);
  EXPECT_EQ(std::tuple(unpaired.interval.value().low, unpaired.value, unpaired.interval.value().high),
            std::tuple(-37, -17, 3));
}

TEST(Intervals, CoverTheTruthAsOftenAsTheyClaim) {
  constexpr int trials = 200;
  // On both sides of the sizes at which exact tails give way to the normal ones.
  for (const auto& [rounds, is_paired] :
       {std::pair(8, true), {25, true}, {64, true}, {6, false}, {20, false}, {52, false}}) {
    Simulation simulation(0.05);
    if (!is_paired) simulation.stop_drifting();
    const Rules rules{.alpha = is_paired ? 0.2 : 0.1, .is_paired = is_paired};  // a last look gets half
    int case_hits = 0;
    int function_hits = 0;
    for (int trial = 0; trial < trials; ++trial) {
      simulation.restart(rounds, 0.2);
      const MetricChange cost = simulation.compare(rules).metrics.at(0);
      case_hits += covers(cost.cost.change, 0.1);
      for (const FunctionChange& function : cost.functions)
        function_hits += covers(function.self.change, function.name == "planted" ? 0.1 : 0);
    }
    EXPECT_NEAR(case_hits / double{trials}, 0.91, 0.06) << rounds;
    EXPECT_GE(function_hits / (2.0 * trials), 0.92) << rounds;
  }
}

TEST(Looks, ShareNoMoreThanTheWholeChance) {
  double sum = share_of_look(11);
  for (std::size_t rounds = 1; rounds < 10'000; ++rounds)
    sum += is_interim_look(rounds) ? share_of_look(rounds) : 0;
  EXPECT_LE(sum, 1);
  EXPECT_GT(sum, 0.8);
}

TEST(Verdict, LookingAgainAndAgainRaisesFewAlarms) {
  Simulation simulation(0.05);
  int alarms = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Verdict verdict = simulation.run_until_settled(0, {.threshold = 0, .is_paired = true}).verdict;
    alarms += verdict == Verdict::slower || verdict == Verdict::faster;
  }
  EXPECT_LE(alarms, 10);
}

TEST(Verdict, ASlowdownIsFoundThroughTheDriftWithItsFunction) {
  Simulation simulation(0.02);
  int found = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const CaseChange change = simulation.run_until_settled(0.1, {.is_paired = true});
    found +=
        change.verdict == Verdict::slower && change.metrics.at(0).cause.value_or(Cause{}).name == "planted";
  }
  EXPECT_GE(found, 38);
}

TEST(Verdict, MoreCasesWidenTheInterval) {
  Simulation simulation(0.05);
  simulation.restart(30, 0);
  const auto width = [&simulation](std::size_t cases) {
    const Interval interval = simulation.compare({.case_count = cases, .is_paired = true})
                                  .metrics.at(0)
                                  .cost.change.interval.value();
    return interval.high - interval.low;
  };
  EXPECT_GT(width(100), 1.3 * width(1));
}

TEST(Verdict, TooLittleDataIsNeverTheSame) {
  Simulation simulation(0);
  for (const std::size_t rounds : {1, 2, 3}) {
    simulation.restart(rounds, 0);
    simulation.after = simulation.before;
    EXPECT_EQ(simulation.compare({}).verdict, Verdict::inconclusive);
  }
}

TEST(Verdict, AChangeUnderTheThresholdIsTheSame) {
  Simulation simulation(0.001);
  simulation.restart(40, 0.04);
  EXPECT_EQ(simulation.compare({.threshold = 0.03, .is_paired = true}).verdict, Verdict::same);
  EXPECT_EQ(simulation.compare({.threshold = 0.01, .is_paired = true}).verdict, Verdict::slower);
}

TEST(Verdict, ACountThatVariesIsNotExact) {
  const auto counted = [](double value) {
    return Observation{.measures = {{{"calls", "count"}, value, true}}};
  };
  const auto verdict = [](const std::vector<Observation>& before, const std::vector<Observation>& after) {
    return compare_case({before, after}, {}, {}).verdict;
  };
  EXPECT_EQ(verdict({counted(100)}, {counted(110)}), Verdict::slower);
  EXPECT_EQ(verdict({counted(0)}, {counted(1)}), Verdict::slower);
  EXPECT_EQ(verdict({counted(0)}, {counted(0)}), Verdict::same);
  EXPECT_EQ(verdict({counted(100), counted(120)}, {counted(110), counted(130)}), Verdict::inconclusive);
}

}  // namespace
}  // namespace caseprof::compare
