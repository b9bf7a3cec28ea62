#pragma once

#include <filesystem>

namespace caseprof::process {

// A private folder under the system's temporary folder, removed with its content.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  // Throws if its disk is full, which a program that was to write there may not have said.
  void require_space() const;

 private:
  std::filesystem::path path_;
};

}  // namespace caseprof::process
