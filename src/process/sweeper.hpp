#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace caseprof::process {

// "caseprof-PID-RANDOM", to which a name in `folder` may add. Should caseprof be killed, a process of its own
// removes the folders of such names. Without a process to spare they stay.
std::string swept_prefix(const std::filesystem::path& folder);

// The sweeping waits until every copy of this descriptor is closed. Negative if none could be had.
int sweep_delay();

// The sweeper's process is this executable again, so none is started until `main` has called `allow_sweepers`
// to say that it passes the arguments after this one to `sweeper_main`. Any other program would only run once
// more.
void allow_sweepers();
inline constexpr std::string_view sweeper_argument = "--internal-sweeper";
int sweeper_main(char** arguments);

}  // namespace caseprof::process
