#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "symbols/elf_file.hpp"

// Finds debug information kept in other files. A file is taken only if it is proved to belong.
namespace caseprof::symbols {

struct DebugFileSearch {
  std::optional<ElfFile> file;
  std::filesystem::path path;  // of `file`, else of a candidate that did not match, else empty
  std::string server_problem;
};

// By build id, then by .gnu_debuglink. `path` and `root` are as for ObjectFile::open.
DebugFileSearch find_debug_file_here(const ElfFile& object, const std::string& path, const std::string& root);
// Likewise, and then from debuginfod if that is in use.
DebugFileSearch find_debug_file(const ElfFile& object, const std::string& path, const std::string& root);

// The file into which dwz moved what several debug files share. If there should be one, `path` is never
// empty.
DebugFileSearch find_shared_debug_file(const ElfFile& debug, const std::filesystem::path& path,
                                       const std::string& root);

}  // namespace caseprof::symbols
