#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace caseprof::os {

// For a regular file. Permissions do not tell, since some file systems make everything executable.
inline bool starts_like_program(const std::filesystem::path& file) {
  std::string start(4, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == "\177ELF" || start.starts_with("#!");
}

}  // namespace caseprof::os
