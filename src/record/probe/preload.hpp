#pragma once

#include <filesystem>
#include <string>

#include "os/command.hpp"

namespace caseprof::record {

// The library that belongs to this executable. Throws if it is missing or the loader could not preload it.
std::filesystem::path probe_library();

// Puts the library before those that the command preloads anyway.
void add_preload(os::Command& command, const std::string& library);

}  // namespace caseprof::record
