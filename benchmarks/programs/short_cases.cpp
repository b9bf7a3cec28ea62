// Cases of about 12 ms. The work is fixed, so whatever a profiler costs shows as a longer run.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#ifndef CASE_COUNT
#define CASE_COUNT 50
#endif

namespace {

class Sort : public testing::TestWithParam<int> {};

TEST_P(Sort, Shuffled) {
  std::vector<std::uint32_t> numbers(150'000);
  std::uint32_t state = GetParam();
  for (std::uint32_t& number : numbers) number = state = state * 1664525 + 1013904223;
  std::sort(numbers.begin(), numbers.end());
  EXPECT_TRUE(std::is_sorted(numbers.begin(), numbers.end()));
}
INSTANTIATE_TEST_SUITE_P(Seeds, Sort, testing::Range(0, CASE_COUNT));

}  // namespace
