#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "os/descriptor.hpp"

// Paths that another user names, or may have tampered with.
namespace caseprof::os {

enum class Access : std::uint8_t { read = S_IROTH, write = S_IWOTH };

// Whose word an open file's content is: its owner's, or `anybody`'s if anybody can write to it.
uid_t author_of(const Descriptor& file);

// Opens a regular file for reading if that user could. A path within `root`, the prefix under which a
// process's files are seen, is taken from there.
Descriptor open_for(uid_t user, const std::filesystem::path& path, const std::string& root = {});

// An entry of a folder, which need not exist. It stays in that folder whatever becomes of the path.
struct Location {
  Descriptor folder;  // none, with errno set, if the path leads nowhere
  std::string name;
  std::optional<uid_t> led_by;   // another user, whose link was followed
  bool is_kernels_link = false;  // as in /proc/self/fd, which only the kernel can follow

  Descriptor open(int flags) const;
  // Whether it is another user's, in a folder such as /tmp where anybody can put anything.
  std::optional<uid_t> planted_by() const;
};

enum class LastLink : bool { kept, followed };

// Follows another user's link only to where that user has this access. Throws at any other.
Location locate(const std::filesystem::path& path, Access access, LastLink last = LastLink::followed);
// For what the user named in the belief that it would be their own.
void refuse_if_planted(const Location& location, const std::filesystem::path& path);

// Like their namesakes in libc, but by way of `locate`: for paths in a folder that may be another user's.
int guarded_rename(const std::filesystem::path& from, const std::filesystem::path& to, unsigned flags = 0);
int guarded_mkdir(const std::filesystem::path& path);
// With all that it holds, as far as it can. Removes links, not what they point to, and never throws.
void guarded_remove(const std::filesystem::path& path);

}  // namespace caseprof::os
