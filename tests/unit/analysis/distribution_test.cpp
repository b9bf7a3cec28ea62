#include "analysis/distribution.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace caseprof::analysis {
namespace {

class DistributionOfSize : public testing::TestWithParam<std::size_t> {};

TEST_P(DistributionOfSize, AgreesWithTheSortedValuesHoweverItWasMerged) {
  std::mt19937_64 random(GetParam());
  for (const std::size_t split : {std::size_t{0}, GetParam() / 10, GetParam() / 2, GetParam()}) {
    std::vector<std::uint64_t> values(GetParam());
    Distribution whole;
    Distribution part;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const std::uint64_t bits = random();
      values[index] = bits >> (24 + bits % 40);
      (index < split ? whole : part).add(values[index]);
    }
    whole.absorb(Distribution::from_numbers(part.to_numbers()));
    std::ranges::sort(values);

    ASSERT_EQ(whole.count(), values.size());
    EXPECT_EQ(whole.sum(), std::reduce(values.begin(), values.end()));
    EXPECT_EQ(whole.min(), values.front());
    EXPECT_EQ(whole.max(), values.back());
    const double error = values.size() <= 1000 ? 0 : 0.008;
    for (unsigned percent = 1; percent <= 100; ++percent) {
      const auto expected = static_cast<double>(values[(values.size() * percent + 99) / 100 - 1]);
      EXPECT_NEAR(static_cast<double>(whole.percentile(percent)), expected, expected * error) << percent;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(AroundTheExactLimit, DistributionOfSize, testing::Values(1, 7, 1000, 1001, 5000));

}  // namespace
}  // namespace caseprof::analysis
