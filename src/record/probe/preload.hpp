#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "os/command.hpp"

namespace caseprof::record {

// The libraries that belong to this executable. Each throws if it is missing or could not be preloaded.
std::filesystem::path probe_library();
std::filesystem::path gate_library();
std::filesystem::path cutter_library();
std::filesystem::path counting_library();

// Why the loader could not put the library into the command's program, as in "is statically linked".
std::optional<std::string> obstacle_to_preloading(const os::Command& command);

// Whether its loader would complain of the library, or refuse to start the program.
bool is_foreign(const os::Command& command);

// Puts the library before those that the command preloads anyway.
void add_preload(os::Command& command, const std::string& library);

}  // namespace caseprof::record
