#include "os/guarded_paths.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <array>
#include <climits>
#include <cstdio>
#include <deque>
#include <set>

#include "os/error.hpp"
#include "os/users.hpp"

namespace caseprof::os {
namespace {

namespace fs = std::filesystem;

fs::path link_to(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

fs::path real_path_of(const Descriptor& file) {
  std::error_code ignored;
  return fs::read_symlink(link_to(file), ignored);
}

bool mode_allows(const User& user, const fs::path& path, mode_t wanted) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0) return false;
  const int shift = file.st_uid == user.id ? 6 : user.is_in(file.st_gid) ? 3 : 0;
  return (file.st_mode >> shift & wanted) != 0;
}

// By the permission bits of the file and of the folders above it.
bool modes_allow(const User& user, const fs::path& real_path, Access access) {
  for (fs::path folder = real_path; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (!mode_allows(user, folder, S_IXOTH)) return false;
  }
  return mode_allows(user, real_path, static_cast<mode_t>(access));
}

Descriptor refer_to(int folder, const char* name, int flags = 0) {
  return Descriptor(::openat(folder, name, O_PATH | O_CLOEXEC | flags));
}

Descriptor refer_to_folder_without_links(const char* path) {
  const open_how how{.flags = O_PATH | O_CLOEXEC | O_DIRECTORY, .resolve = RESOLVE_NO_SYMLINKS};
  return Descriptor(static_cast<int>(::syscall(__NR_openat2, AT_FDCWD, path, &how, sizeof how)));
}

// In a user namespace, the system's own links belong to whoever "/" does.
bool is_foreign_link(const struct stat& link) {
  struct stat top {};
  return !is_trusted(link.st_uid) && !(::stat("/", &top) == 0 && top.st_uid == link.st_uid);
}

bool is_in_proc(const Descriptor& folder) {
  struct statfs system {};
  return ::fstatfs(folder.get(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

void require_access_of(uid_t link_owner, const Location& location, Access access, const fs::path& path) {
  const fs::path folder = real_path_of(location.folder);
  const fs::path target = folder / location.name;
  const bool exists = ::access(target.c_str(), F_OK) == 0;
  if (modes_allow(user_with_id(link_owner), exists ? target : folder, access)) return;
  throw Error(fmt::format(
      "cannot use {}: a link that belongs to {} leads it to {}, which that user may not {}. "
      "Remove the link, or name its target.",
      path.string(), describe_user(link_owner), target.string(), access == Access::read ? "read" : "write"));
}

}  // namespace

uid_t author_of(const Descriptor& file) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) return anybody;
  const bool is_open_to_all =
      (status.st_mode & S_IWOTH) != 0 && modes_allow({anybody, anybody}, real_path_of(file), Access::write);
  return is_open_to_all ? anybody : status.st_uid;
}

Descriptor open_for(uid_t user, const fs::path& path, const std::string& root) {
  const bool is_within_root = !root.empty() && path.native().starts_with(root + '/');
  const Descriptor start = is_within_root ? refer_to(AT_FDCWD, root.c_str()) : Descriptor();
  const std::string rest = is_within_root ? '.' + path.native().substr(root.size()) : path.native();
  const User rights = user_with_id(user);
  const ActingAs acting(rights);
  // Not yet opened, which for a device or a pipe is an act in itself.
  const Descriptor found = refer_to(is_within_root ? start.get() : AT_FDCWD, rest.c_str());
  struct stat status {};
  if (!found || ::fstat(found.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  if (!acting && !modes_allow(rights, real_path_of(found), Access::read)) return {};
  return Descriptor(::open(link_to(found).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

Descriptor Location::open(int flags) const {
  if (!folder) return {};
  return Descriptor(
      ::openat(folder.get(), name.c_str(), flags | O_CLOEXEC | (is_kernels_link ? 0 : O_NOFOLLOW), 0666));
}

// What is mounted there, such as a container's volume, was put there by root.
std::optional<uid_t> Location::planted_by() const {
  struct stat around {};
  struct stat entry {};
  const bool is_planted = ::fstat(folder.get(), &around) == 0 && (around.st_mode & S_IWOTH) != 0 &&
                          ::fstatat(folder.get(), name.c_str(), &entry, AT_SYMLINK_NOFOLLOW) == 0 &&
                          !is_trusted(entry.st_uid) && entry.st_uid != around.st_uid &&
                          entry.st_uid != file_system_user() && entry.st_dev == around.st_dev;
  return is_planted ? std::optional(entry.st_uid) : std::nullopt;
}

void refuse_if_planted(const Location& location, const fs::path& path) {
  const auto owner = location.planted_by();
  if (!owner) return;
  throw Error(fmt::format(
      "cannot use {}: it belongs to {}, in a folder where anybody can write. Choose a path of your own.",
      path.string(), describe_user(*owner)));
}

// A step at a time, each from the descriptor of the one before, so that nothing can change after its check.
Location locate(const fs::path& path, Access access, LastLink last) {
  constexpr int most_links = 40;
  const auto nowhere = [](int code) { return errno = code, Location{}; };
  // Most paths have no link on their way, and the kernel can then take all but the last step at once.
  Location location{path.has_parent_path() && path.has_filename()
                        ? refer_to_folder_without_links(path.parent_path().c_str())
                        : Descriptor()};
  std::deque<fs::path> steps = location.folder ? std::deque<fs::path>{path.filename()}
                                               : std::deque<fs::path>(path.begin(), path.end());
  if (!location.folder) location.folder = refer_to(AT_FDCWD, path.is_absolute() ? "/" : ".");
  if (!location.folder) return nowhere(errno);
  std::set<uid_t> link_owners;
  for (int links = 0; !steps.empty();) {
    location.name = steps.front().empty() ? "." : steps.front().native();
    steps.pop_front();
    if (steps.empty() && last == LastLink::kept) break;
    Descriptor entry = refer_to(location.folder.get(), location.name.c_str(), O_NOFOLLOW);
    struct stat status {};
    const bool is_link = entry && ::fstat(entry.get(), &status) == 0 && S_ISLNK(status.st_mode);
    if (is_link && !is_in_proc(location.folder)) {
      std::array<char, PATH_MAX + 1> text{};
      if (++links > most_links) return nowhere(ELOOP);
      if (::readlinkat(entry.get(), "", text.data(), PATH_MAX) < 0) return nowhere(errno);
      if (is_foreign_link(status)) link_owners.insert(status.st_uid);
      const fs::path target = text.data();
      steps.insert(steps.begin(), target.begin(), target.end());
    } else if (steps.empty()) {
      location.is_kernels_link = is_link;
    } else {
      if (is_link) entry = refer_to(location.folder.get(), location.name.c_str());
      // Folders that are yet to be made are judged by the last one that exists.
      if (!entry) {
        const int code = errno;
        for (const uid_t owner : link_owners) require_access_of(owner, location, access, path);
        return nowhere(code);
      }
      location.folder = std::move(entry);
    }
  }
  for (const uid_t owner : link_owners) {
    require_access_of(owner, location, access, path);
    location.led_by = owner;
  }
  return location;
}

int guarded_rename(const fs::path& from, const fs::path& to, unsigned flags) {
  const Location source = locate(from, Access::write, LastLink::kept);
  if (!source.folder) return -1;
  const Location target = locate(to, Access::write, LastLink::kept);
  if (!target.folder) return -1;
  return ::renameat2(source.folder.get(), source.name.c_str(), target.folder.get(), target.name.c_str(),
                     flags);
}

int guarded_mkdir(const fs::path& path) {
  const Location location = locate(path, Access::write, LastLink::kept);
  return location.folder ? ::mkdirat(location.folder.get(), location.name.c_str(), 0777) : -1;
}

void guarded_remove(const fs::path& path) {
  try {
    const Location location = locate(path, Access::write, LastLink::kept);
    std::error_code ignored;
    if (location.folder) fs::remove_all(link_to(location.folder) / location.name, ignored);
  } catch (const Error&) {
    // It is not ours to remove.
  }
}

}  // namespace caseprof::os
