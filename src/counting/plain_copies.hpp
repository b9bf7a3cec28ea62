#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "os/command.hpp"
#include "process/temporary_folder.hpp"

namespace caseprof::counting {

// Valgrind gives up on debug information that it cannot read, as version 3.19 does on clang's DWARF 5. It
// needs none, so it gets copies of such files in which that is hidden.
class PlainCopies {
 public:
  // Copies the file that the log complains of. False if there is none that is new.
  bool add_for(const std::string& log);
  os::Command applied_to(os::Command command) const;
  std::string original_of(std::string_view path) const;

 private:
  process::TemporaryFolder folder_;
  std::map<std::filesystem::path, std::filesystem::path> copies_;  // by their originals
};

}  // namespace caseprof::counting
