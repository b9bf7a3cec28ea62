#include "compare/rank_interval.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace caseprof::compare {
namespace {

// Beyond these the normal approximation is as good, and errs on the safe side in the tails.
constexpr std::size_t most_exact_pairs = 60;
constexpr std::size_t most_exact_differences = 2500;
// Every pair of values is formed, so more are thinned out.
constexpr std::size_t most_values = 1000;

// How many of the statistic's lowest values have a joint chance of at most `tail`.
std::size_t exact_tail_size(const std::vector<double>& ways, double all_ways, double tail) {
  double sum = 0;
  std::size_t size = 0;
  while (size < ways.size() && (sum += ways[size]) <= tail * all_ways) ++size;
  return size;
}

std::size_t normal_tail_size(std::size_t highest, double variance, double tail) {
  const double mean = static_cast<double>(highest) / 2;
  const auto chance_up_to = [&](std::size_t value) {
    return std::erfc((mean - static_cast<double>(value) - 0.5) / std::sqrt(2 * variance)) / 2;
  };
  std::size_t low = 0;
  for (std::size_t high = highest / 2; low < high;) {
    const std::size_t middle = std::midpoint(low, high);
    if (chance_up_to(middle) <= tail) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::size_t signed_rank_tail_size(std::size_t pairs, double tail) {
  const std::size_t highest = pairs * (pairs + 1) / 2;
  if (pairs > most_exact_pairs)
    return normal_tail_size(highest, static_cast<double>(highest * (2 * pairs + 1)) / 12, tail);
  std::vector<double> ways(highest / 2 + 1);
  ways[0] = 1;
  for (std::size_t rank = 1; rank <= pairs; ++rank) {
    for (std::size_t sum = ways.size() - 1; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  return exact_tail_size(ways, std::exp2(static_cast<double>(pairs)), tail);
}

std::size_t rank_sum_tail_size(std::size_t first, std::size_t second, double tail) {
  const std::size_t highest = first * second;
  if (highest > most_exact_differences)
    return normal_tail_size(highest, static_cast<double>(highest * (first + second + 1)) / 12, tail);
  // The coefficients of the Gaussian binomial, one factor at a time.
  std::vector<double> ways(highest / 2 + 1);
  ways[0] = 1;
  double all_ways = 1;
  for (std::size_t step = 1; step <= first; ++step) {
    for (std::size_t sum = ways.size() - 1; sum >= second + step; --sum)
      ways[sum] -= ways[sum - second - step];
    for (std::size_t sum = step; sum < ways.size(); ++sum) ways[sum] += ways[sum - step];
    all_ways *= static_cast<double>(second + step) / static_cast<double>(step);
  }
  return exact_tail_size(ways, all_ways, tail);
}

double nth_lowest(std::vector<double>& values, std::size_t index) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(index);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

Estimate estimate_from(std::vector<double> shifts, std::size_t tail_size) {
  std::optional<Interval> interval;
  if (tail_size > 0)
    interval = {nth_lowest(shifts, tail_size - 1), nth_lowest(shifts, shifts.size() - tail_size)};
  return {median_of(std::move(shifts)), interval};
}

std::vector<double> thinned(std::span<const double> values) {
  std::vector<double> kept(std::min(values.size(), most_values));
  for (std::size_t index = 0; index < kept.size(); ++index)
    kept[index] = values[index * values.size() / kept.size()];
  return kept;
}

}  // namespace

double median_of(std::vector<double> values) {
  return std::midpoint(nth_lowest(values, (values.size() - 1) / 2), nth_lowest(values, values.size() / 2));
}

Estimate paired_shift(std::span<const double> differences, double alpha) {
  const std::vector<double> kept = thinned(differences);
  std::vector<double> averages;
  for (std::size_t first = 0; first < kept.size(); ++first) {
    for (std::size_t second = first; second < kept.size(); ++second)
      averages.push_back(std::midpoint(kept[first], kept[second]));
  }
  return estimate_from(std::move(averages), signed_rank_tail_size(kept.size(), alpha / 2));
}

Estimate unpaired_shift(std::span<const double> before, std::span<const double> after, double alpha) {
  const std::vector<double> earlier = thinned(before);
  const std::vector<double> later = thinned(after);
  std::vector<double> differences;
  for (const double from : earlier) {
    for (const double to : later) differences.push_back(to - from);
  }
  return estimate_from(std::move(differences), rank_sum_tail_size(earlier.size(), later.size(), alpha / 2));
}

}  // namespace caseprof::compare
