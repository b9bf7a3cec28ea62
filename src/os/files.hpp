#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace caseprof::os {

// The whole file, or nothing (with errno set) if it cannot be read.
std::optional<std::string> try_read_file(const std::filesystem::path& path);
std::string read_file(const std::filesystem::path& path);

// At most the last `max_bytes` of the file; empty if it cannot be read.
std::string read_tail(const std::filesystem::path& path, std::size_t max_bytes);

// Creates or truncates the file, for writing.
Descriptor create_file(const std::filesystem::path& path);
// Zero, or the errno of the write that failed.
int write_all(const Descriptor& file, std::string_view bytes);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Readers see the old content or the new, never a part.
void write_file_atomically(const std::filesystem::path& path, std::string_view bytes);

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

}  // namespace caseprof::os
