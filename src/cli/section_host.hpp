#pragma once

#include "cli/settings.hpp"
#include "sections/sections.hpp"

namespace caseprof::cli {

// A section's options come from its code, else from the settings. Those are asked for at the first section
// and not before, so that a faulty file is reported to the program.
sections::SectionHost section_host(std::function<Settings()> configuration);

// What the commands that run cases have in common.
template <typename Options>
runner::RunOptions cases_to_run(const Options& options, const Settings& settings) {
  runner::RunOptions run{static_cast<const runner::SelectionOptions&>(options)};
  run.cases = {static_cast<const runner::Execution&>(options), static_cast<const capture::Choice&>(options),
               section_host([settings] { return settings; })};
  return run;
}

}  // namespace caseprof::cli
