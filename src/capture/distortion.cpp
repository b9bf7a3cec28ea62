#include "capture/distortion.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace caseprof::capture {

void name_distortions(std::span<profilers::Findings> findings, std::int64_t cpu_ns) {
  constexpr std::int64_t least_notable_ns = 200'000;
  constexpr std::int64_t notable_one_in = 20;
  for (const profilers::Findings& cause : findings) {
    if (cause.added_ns < std::max(least_notable_ns, cpu_ns / notable_one_in)) continue;
    for (profilers::Findings& other : findings) {
      results::ProfileSummary& summary = other.summary;
      const bool has_result = other.profile || !summary.files.empty();
      if (&other == &cause || !has_result || !profilers::traits_of(summary.profiler).measures_time) continue;
      summary.distorted_by.push_back(cause.summary.profiler);
      summary.warnings.push_back(fmt::format(
          "The {0} profiler slowed the program by over 5%, which distorts the {1} profile. Record them "
          "separately, as --separate-passes does.",
          cause.summary.profiler, summary.profiler));
    }
  }
}

}  // namespace caseprof::capture
