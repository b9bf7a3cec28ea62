#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profilers/ftrace/event_pages.hpp"

namespace caseprof::profilers {

// Writes version 7 of the format in trace-cmd.dat.v7(5), for its owner's eyes only. `events` are the kinds
// that occur in the pages.
void write_trace_file(const std::filesystem::path& path, const EventPages& pages,
                      const std::vector<record::trace::EventName>& events,
                      const std::map<pid_t, std::string>& thread_names);

}  // namespace caseprof::profilers
