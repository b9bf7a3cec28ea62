#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/command.hpp"
#include "os/descriptor.hpp"

namespace caseprof::process {

// A child with caseprof's own streams and process group. It gets SIGTERM if caseprof dies.
class PlainChild {
 public:
  // Throws if the file cannot be executed.
  PlainChild(const std::filesystem::path& executable, std::vector<std::string> arguments);
  PlainChild(const PlainChild&) = delete;
  PlainChild& operator=(const PlainChild&) = delete;
  ~PlainChild() { end(); }

  // Readable once it has ended.
  int descriptor() const { return ending_.get(); }
  // If it still runs: SIGTERM, then SIGKILL, for it and its descendants.
  os::Exit end();

 private:
  pid_t pid_ = 0;
  os::Descriptor ending_;
  std::optional<os::Exit> exit_;
};

}  // namespace caseprof::process
