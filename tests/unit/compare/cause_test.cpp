#include "compare/cause.hpp"

#include <gtest/gtest.h>

#include "compare/line_changes.hpp"

namespace caseprof::compare {
namespace {

// Of a case that cost 100.
CostChange added_cost(double added, double doubt) {
  return {0, added, {added / 100, Interval{(added - doubt) / 100, (added + doubt) / 100}}};
}

FunctionChange changed(const char* name, std::uint32_t depth, double self, double inclusive,
                       double doubt = 1) {
  return {name, Fate::kept, added_cost(self, doubt), added_cost(inclusive, doubt), depth, name[0] != '['};
}

std::string cause_among(std::vector<FunctionChange> functions) {
  const MetricChange metric{
      .cost = {100, 120, {0.2}}, .verdict = Verdict::slower, .functions = std::move(functions)};
  return find_cause(metric).value_or(Cause{"none"}).name;
}

TEST(Cause, IsTheDeepestThatExplainsMost) {
  EXPECT_EQ(cause_among({changed("main", 0, 0, 20), changed("parse", 1, 2, 19), changed("lex", 2, 17, 17)}),
            "lex");
  EXPECT_EQ(cause_among({changed("main", 0, 0, 20), changed("parse", 1, 2, 20), changed("lex", 2, 9, 9),
                         changed("fold", 2, 9, 9)}),
            "parse");
}

TEST(Cause, IsNeverInDoubt) {
  EXPECT_EQ(cause_among({changed("parse", 1, 2, 19), changed("lex", 2, 17, 17, 18)}), "parse");
  EXPECT_EQ(cause_among({changed("lex", 2, 17, 17, 18)}), "none");
}

TEST(Cause, IsNeverForeignCode) {
  EXPECT_EQ(cause_among({changed("[start-up and exit]", 0, 18, 18), changed("main", 0, 2, 2)}), "none");
}

std::uint32_t gaining_line(const std::map<std::uint32_t, double>& before,
                           const std::map<std::uint32_t, double>& after) {
  const auto in_file = [](const char* file, const std::map<std::uint32_t, double>& costs) {
    LineCosts lines;
    for (const auto& [line, cost] : costs) lines[{file, line}] = cost;
    return lines;
  };
  return line_that_gained_most(in_file("old/a.c", before), in_file("new/a.c", after))
      .value_or(SourceLine{})
      .second;
}

TEST(Cause, HasTheLineThatGainedAndNotOneThatMoved) {
  EXPECT_EQ(gaining_line({{10, 1}, {11, 90}, {12, 9}}, {{10, 1}, {11, 5}, {12, 90}, {13, 9}}), 11);
  EXPECT_EQ(gaining_line({{10, 50}, {11, 50}}, {{30, 50}, {31, 60}}), 31);
  EXPECT_EQ(gaining_line({{10, 10}, {11, 30}}, {{10, 30}, {11, 30}}), 10);
  EXPECT_EQ(gaining_line({}, {{0, 9}, {10, 1}, {11, 2}}), 11);
}

}  // namespace
}  // namespace caseprof::compare
