#pragma once

#include <atomic>
#include <string_view>

#include "wire/stand_down.hpp"

// Where the probe cannot stay harmless it stops, for good and in forked children too, and tells the recorder.
namespace caseprof::probe {

void stand_down(wire::Hazard hazard);

// Runs first, while the recorder can still be asked.
inline constinit std::atomic<void (*)()> before_standing_down{nullptr};

// Only tells. Async-signal-safe, and makes no system call. An empty name is this program's.
void report_stand_down(wire::Hazard hazard, wire::StandDownNote::Extent extent,
                       std::string_view program = {});

}  // namespace caseprof::probe
