#pragma once

#include <cstdint>
#include <span>

#include "profilers/profiler.hpp"

namespace caseprof::capture {

// Names, in each summary that is about time, the other profilers that slowed the execution noticeably.
// `cpu_ns` is all that it used. Each summary must have its profiler's name.
void name_distortions(std::span<profilers::Findings> findings, std::int64_t cpu_ns);

}  // namespace caseprof::capture
