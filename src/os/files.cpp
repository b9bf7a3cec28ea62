#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "os/error.hpp"
#include "os/sweeper.hpp"

namespace caseprof::os {
namespace {

// Reads to the end instead of trusting the size, which is zero for files in /proc.
std::optional<std::string> read_to_end(const Descriptor& file) {
  std::string content;
  std::array<char, 16384> chunk;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file.get(), chunk.data(), chunk.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) return content;
    content.append(chunk.data(), static_cast<std::size_t>(count));
  }
}

// Zero, or the errno of the step that failed.
int store(const std::filesystem::path& path, std::string_view bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return file ? write_all(file, bytes) : errno;
}

std::filesystem::path temporary_root() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

Error temporary_failure(int code) {
  return Error(
      fmt::format("cannot write temporary files in {}: {}. Set TMPDIR to a writable folder with free space.",
                  temporary_root().string(), describe_errno(code)));
}

}  // namespace

std::optional<std::string> try_read_file(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_to_end(file) : std::nullopt;
}

std::string read_file(const std::filesystem::path& path) {
  auto content = try_read_file(path);
  if (!content) throw system_error("cannot read " + path.string());
  return std::move(*content);
}

std::string read_tail(const std::filesystem::path& path, std::size_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return {};
  // The seek fails on a shorter file, which is then read from its start.
  ::lseek(file.get(), -static_cast<off_t>(max_bytes), SEEK_END);
  return read_to_end(file).value_or("");
}

Descriptor create_file(const std::filesystem::path& path) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666));
  if (!file) throw system_error("cannot create " + path.string());
  return file;
}

int write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file.get(), bytes.data(), bytes.size()));
    if (count < 0) return errno;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return 0;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (const int code = store(path, bytes)) throw system_error("cannot write " + path.string(), code);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view bytes) {
  const auto partial =
      path.parent_path() / fmt::format(".{}.{}.partial", path.filename().string(), ::gettid());
  int code = store(partial, bytes);
  if (code == 0 && ::rename(partial.c_str(), path.c_str()) != 0) code = errno;
  if (code == 0) return;
  ::unlink(partial.c_str());
  throw system_error("cannot write " + path.string(), code);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (temporary_root() / (swept_prefix(temporary_root()) + "-XXXXXX")).string();
  if (::mkdtemp(name.data()) == nullptr) throw temporary_failure(errno);
  path_ = std::filesystem::absolute(name);
}

void TemporaryFolder::require_space() const {
  const auto trial = path_ / ".space";
  const int code = store(trial, std::string(8192, ' '));
  ::unlink(trial.c_str());
  if (code != 0) throw temporary_failure(code);
}

TemporaryFolder::~TemporaryFolder() {
  if (::rmdir(path_.c_str()) == 0) return;  // which needs no descriptor
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace caseprof::os
