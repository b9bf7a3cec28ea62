#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "os/error.hpp"
#include "os/guarded_paths.hpp"
#include "os/newer_calls.hpp"
#include "os/read_to_end.hpp"

namespace caseprof::os {
namespace {

Descriptor open_for_writing(const std::filesystem::path& path, int flags) {
  const Location location = locate(path, Access::write);
  if (location.folder) refuse_if_planted(location, path);
  return location.open(O_WRONLY | O_CREAT | O_TRUNC | flags);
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
  Descriptor file = open_for_writing(path, O_APPEND);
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

int try_write_file(const std::filesystem::path& path, std::string_view bytes) {
  const Descriptor file = open_for_writing(path, 0);
  return file ? write_all(file, bytes) : errno;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (const int code = try_write_file(path, bytes)) throw system_error("cannot write " + path.string(), code);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view bytes) {
  Location partial = locate(path, Access::write, LastLink::kept);
  if (!partial.folder) throw system_error("cannot write " + path.string());
  const int folder = partial.folder.get();
  // Root could put a file in the place of /dev/null.
  if (struct stat old{};
      ::fstatat(folder, partial.name.c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISCHR(old.st_mode))
    return write_file(path, bytes);
  const std::string name =
      std::exchange(partial.name, fmt::format(".{}.{}.partial", partial.name, own_thread_id()));
  // Whatever has this name is a leftover, or was put there to be written through.
  ::unlinkat(folder, partial.name.c_str(), 0);
  Descriptor file = partial.open(O_WRONLY | O_CREAT | O_EXCL);
  int code = file ? write_all(file, bytes) : errno;
  file.close();
  if (code == 0 && ::renameat(folder, partial.name.c_str(), folder, name.c_str()) != 0) code = errno;
  if (code == 0) return;
  ::unlinkat(folder, partial.name.c_str(), 0);
  throw system_error("cannot write " + path.string(), code);
}

}  // namespace caseprof::os
