#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>

#include "process/keeper.hpp"

// For programs that are not recorded. Both throw os::Interrupted.
namespace caseprof::process {

// The first of the descriptors that becomes readable, or nothing at the deadline.
std::optional<int> wait_for_any(std::initializer_list<int> descriptors,
                                std::optional<std::int64_t> deadline_ns);

// With its standard output and error in `log`, and no input. Throws if it cannot be started.
os::Exit run_to_end(Keeper& keeper, const os::Command& command, const std::filesystem::path& log);

}  // namespace caseprof::process
