#include "analysis/sum.hpp"

#include <gtest/gtest.h>

namespace caseprof::analysis {
namespace {

using profile::Adds;

TEST(Sum, AMetricAddsUpByItsMeaningAndNotItsName) {
  std::optional<profile::Profile> total;
  for (const std::int64_t value : {3, 7, 5}) {
    profile::Profile part({{"peak_space", "bytes"}, {"depth", "count", {.adds = Adds::peak}}});
    part.add({part.push(profile::StackId::empty, std::to_string(value))}, {value, value});
    add_execution(total, std::move(part));
  }
  EXPECT_EQ(total.value().total(0), 15);
  EXPECT_EQ(total.value().total(1), 7);
}

TEST(Sum, SoDoesAFigure) {
  results::ProfileSummary total;
  for (const std::int64_t value : {7, 3}) {
    add_summary(total, {.figures = {{"a", "count", value},
                                    {"b", "count", value, {.adds = Adds::peak}},
                                    {"c", "count", value, {.adds = Adds::never}}}});
  }
  EXPECT_EQ(total.figures.at(0).value, 10);
  EXPECT_EQ(total.figures.at(1).value, 7);
  EXPECT_EQ(total.figures.at(2).value, std::nullopt);
}

}  // namespace
}  // namespace caseprof::analysis
