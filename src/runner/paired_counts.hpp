#pragma once

#include <array>
#include <span>

#include "runner/counting.hpp"

namespace caseprof::runner {

// The old build's and the new one's.
using CountingPair = std::array<Counting, 2>;

// Counts each as often as it takes to tell whether the two differ, and whether that repeats.
void count_pairs(Counters& counters, std::span<CountingPair> pairs, double threshold, bool is_thorough);

}  // namespace caseprof::runner
