#pragma once

#include <span>
#include <string>

#include "cli/command_line.hpp"

namespace caseprof::cli {

// caseprof(1), in the markup of man(7).
std::string manual_page(std::span<const Command> commands);

}  // namespace caseprof::cli
