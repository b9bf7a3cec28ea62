#include "compare/student.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace caseprof::compare {
namespace {

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// The chance that |t| is below sqrt(freedom) * tan(angle), which for whole degrees of freedom is a finite
// sum.
double central_chance(double angle, std::size_t freedom) {
  const bool is_odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double term = is_odd ? cosine : 1;
  double sum = 0;
  for (std::size_t power = is_odd ? 1 : 0; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

Estimate around(double mean, double error, std::size_t freedom, double alpha) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 60; ++step) {
    const double middle = std::midpoint(low, high);
    (central_chance(middle, freedom) < 1 - alpha ? low : high) = middle;
  }
  const double reach = error * std::sqrt(static_cast<double>(freedom)) * std::tan(low);
  return {mean, Interval{mean - reach, mean + reach}};
}

}  // namespace

double standard_error_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() * (values.size() - 1)));
}

Estimate paired_mean_shift(std::span<const double> differences, double alpha) {
  return around(mean_of(differences), standard_error_of(differences), differences.size() - 1, alpha);
}

// With the freedom of the smaller side, which holds whatever the two spreads are.
Estimate unpaired_mean_shift(std::span<const double> before, std::span<const double> after, double alpha) {
  return around(mean_of(after) - mean_of(before),
                std::hypot(standard_error_of(before), standard_error_of(after)),
                std::min(before.size(), after.size()) - 1, alpha);
}

}  // namespace caseprof::compare
