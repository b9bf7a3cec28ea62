#pragma once

#include <span>

#include "profilers/profiler.hpp"

namespace caseprof::capture {

// Names, in each summary that is about time, the other profilers that slowed the execution noticeably, and in
// the record those that lengthened its elapsed time. Each summary must have its profiler's name.
void name_distortions(std::span<profilers::Findings> findings, results::CaseRecord& record);

}  // namespace caseprof::capture
