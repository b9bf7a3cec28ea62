#pragma once

#include <span>

#include "compare/rank_interval.hpp"

// Means with Student's intervals, for rounds that are too few for ranks. Each span needs two values.
namespace caseprof::compare {

Estimate paired_mean_shift(std::span<const double> differences, double alpha);
Estimate unpaired_mean_shift(std::span<const double> before, std::span<const double> after, double alpha);

double standard_error_of(std::span<const double> values);

}  // namespace caseprof::compare
