#pragma once

#include <cstdint>

namespace caseprof::os {

// The signals that were ignored when this program started: signal N is bit N - 1.
std::uint64_t signals_ignored_at_start();

// Ignores exactly these, and gives the others their default action.
void ignore_only(std::uint64_t signals);

}  // namespace caseprof::os
