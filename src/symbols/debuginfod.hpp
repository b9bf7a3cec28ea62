#pragma once

#include <filesystem>
#include <string>

// Debug files from the servers in DEBUGINFOD_URLS. Asking tells a server which builds are run, so nothing is
// asked unless the user wants it.
namespace caseprof::symbols {

// For the rest of this process. Throws if that cannot work.
void use_debuginfod();

struct Download {
  std::filesystem::path path;  // in the client's cache; empty if there is no file
  std::string problem;         // unless the servers just lack it
};

Download download_debug_file(const std::string& build_id);

}  // namespace caseprof::symbols
