#pragma once

#include <filesystem>
#include <string>

#include "os/descriptor.hpp"

namespace caseprof::runner::session {

// The output of a process, read from one of its cuts to the next.
class CutLog {
 public:
  explicit CutLog(std::filesystem::path file) : path_(std::move(file)) {}

  // Up to wire::Cut::output_bytes, of which the last may still be on their way.
  std::string read_to(std::int64_t size);
  std::string read_rest();

 private:
  std::filesystem::path path_;
  os::Descriptor file_;
  std::int64_t position_ = 0;
  bool is_patient_ = true;
};

}  // namespace caseprof::runner::session
