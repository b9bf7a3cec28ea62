#pragma once

#include "cli/settings.hpp"
#include "sections/sections.hpp"

namespace caseprof::cli {

// A section's options come from its code, else from the settings. Those are asked for at the first section
// and not before, so that a faulty file is reported to the program.
sections::SectionHost section_host(std::function<Settings()> configuration);

}  // namespace caseprof::cli
