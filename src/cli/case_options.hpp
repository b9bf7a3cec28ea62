#pragma once

#include "cli/section_host.hpp"
#include "profilers/registry.hpp"

namespace caseprof::cli {

// What the commands that run cases have in common.
template <typename Options>
runner::RunOptions cases_to_run(const Options& options, const Settings& settings) {
  runner::RunOptions run{static_cast<const runner::SelectionOptions&>(options)};
  run.cases = {static_cast<const runner::Execution&>(options), static_cast<const capture::Choice&>(options),
               section_host([settings] { return settings; })};
  return run;
}

// Likewise, for the commands that compare. Unless the profilers were chosen, they count too.
template <typename Options>
runner::RunOptions cases_to_compare(const Options& options, const Settings& settings) {
  runner::RunOptions run = cases_to_run(options, settings);
  run.counts_if_possible = !options.given.contains("profile") && !options.given.contains("count");
  if (!run.counts_if_possible) return run;
  for (const profilers::ProfilerKind& kind : profilers::profiler_kinds()) {
    if (kind.usual_in.comparisons) run.cases.choice.profilers.emplace_back(kind.name);
  }
  return run;
}

}  // namespace caseprof::cli
