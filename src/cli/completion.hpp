#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command_line.hpp"

namespace caseprof::cli {

// The script with which bash, zsh or fish completes commands, options and values. Throws for another shell.
std::string completion_script(std::string_view shell, std::span<const Command> commands);

}  // namespace caseprof::cli
