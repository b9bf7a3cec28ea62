#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

// Hodges-Lehmann estimates of a shift, with the confidence intervals of Wilcoxon's tests. They assume no
// distribution, and a few wild rounds do not move them.
namespace caseprof::compare {

struct Interval {
  double low = 0;
  double high = 0;

  bool excludes_zero() const { return low > 0 || high < 0; }
};

struct Estimate {
  double value = 0;
  std::optional<Interval> interval;  // none if there is too little data
};

// `alpha` is the chance that the interval misses. No span may be empty.
Estimate paired_shift(std::span<const double> differences, double alpha);
Estimate unpaired_shift(std::span<const double> before, std::span<const double> after, double alpha);

double median_of(std::vector<double> values);

}  // namespace caseprof::compare
