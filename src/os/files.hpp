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
// Likewise, of whichever step failed.
int try_write_file(const std::filesystem::path& path, std::string_view bytes);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Readers see the old content or the new, never a part.
void write_file_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace caseprof::os
