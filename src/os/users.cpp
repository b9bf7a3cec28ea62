#include "os/users.hpp"

#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "os/files.hpp"
#include "os/proc.hpp"

namespace caseprof::os {
namespace {

struct Account {
  std::string name;
  gid_t group = 0;
};

std::optional<Account> account_of(uid_t id) {
  std::array<char, 16384> texts;
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(id, &entry, texts.data(), texts.size(), &found);
  return found != nullptr ? std::optional(Account{entry.pw_name, entry.pw_gid}) : std::nullopt;
}

std::vector<std::uint32_t> ids_after(const std::string& status, const std::string& key) {
  const std::size_t at = status.find('\n' + key);
  if (at == std::string::npos) return {};
  const std::size_t start = at + 1 + key.size();
  std::istringstream line(status.substr(start, status.find('\n', start) - start));
  return {std::istream_iterator<std::uint32_t>(line), {}};
}

// An id that cannot be set only asks for the present one.
gid_t file_system_group() { return ::setfsgid(~gid_t{0}); }

User user_of_this_thread() {
  User user{file_system_user(), file_system_group(), std::vector<gid_t>(::getgroups(0, nullptr))};
  user.groups.resize(std::max(::getgroups(static_cast<int>(user.groups.size()), user.groups.data()), 0));
  return user;
}

// By system call, because libc's setgroups changes every thread.
bool give_thread_to(const User& user) {
  if (::syscall(SYS_setgroups, user.groups.size(), user.groups.data()) != 0) return false;
  ::setfsgid(user.group);
  ::setfsuid(user.id);
  return file_system_user() == user.id && file_system_group() == user.group;
}

bool transfer_capabilities(long call, __user_cap_data_struct* capabilities) {
  __user_cap_header_struct this_thread{_LINUX_CAPABILITY_VERSION_3, 0};
  return ::syscall(call, &this_thread, capabilities) == 0;
}

}  // namespace

uid_t file_system_user() { return ::setfsuid(~uid_t{0}); }

bool User::is_in(gid_t wanted) const { return group == wanted || std::ranges::count(groups, wanted) > 0; }

bool is_trusted(uid_t user) {
  if (user == 0 || user == ::geteuid()) return true;
  const char* behind_sudo = std::getenv("SUDO_UID");
  return ::geteuid() == 0 && behind_sudo != nullptr && behind_sudo == std::to_string(user);
}

bool is_trusted_group(gid_t group, uid_t user) {
  if (group == 0 || group == ::getegid()) return true;
  const auto account = account_of(user);
  return account && account->group == group;
}

std::string describe_user(uid_t user) {
  const auto account = account_of(user);
  return account ? fmt::format("{} (uid {})", account->name, user) : fmt::format("uid {}", user);
}

User user_with_id(uid_t id) {
  const auto account = is_trusted(id) ? std::nullopt : account_of(id);
  if (!account) return {id, anybody};
  User user{id, account->group, std::vector<gid_t>(NGROUPS_MAX)};
  int count = NGROUPS_MAX;
  ::getgrouplist(account->name.c_str(), user.group, user.groups.data(), &count);
  user.groups.resize(std::min(count, NGROUPS_MAX));
  return user;
}

std::optional<User> user_of_process(pid_t pid) {
  const std::string status = try_read_file(proc_path(pid, "status")).value_or("");
  // Each has the real, effective, saved and file-system id.
  const auto users = ids_after(status, "Uid:");
  const auto groups = ids_after(status, "Gid:");
  if (users.size() != 4 || groups.size() != 4) return std::nullopt;
  // The real one comes first, or a process could make a request and then execute a setuid program.
  const std::size_t which = is_trusted(users.front()) ? 3 : 0;
  return User{users[which], groups[which], ids_after(status, "Groups:")};
}

ActingAs::ActingAs(const User& user) : has_their_rights_(is_trusted(user.id)) {
  if (has_their_rights_ || !transfer_capabilities(SYS_capget, own_capabilities_.data())) return;
  if ((own_capabilities_[0].effective & CAP_TO_MASK(CAP_SETUID)) == 0) return;
  own_ = user_of_this_thread();
  ::prctl(PR_GET_PDEATHSIG, &parent_death_signal_);
  // CAP_SYS_PTRACE would survive the change of user, and leads through /proc to any process's files.
  Capabilities none = own_capabilities_;
  for (__user_cap_data_struct& part : none) part.effective = 0;
  has_their_rights_ = give_thread_to(user) && transfer_capabilities(SYS_capset, none.data());
  if (!has_their_rights_) restore();
  // The kernel forgets it at each change.
  ::prctl(PR_SET_PDEATHSIG, parent_death_signal_);
}

ActingAs::~ActingAs() { restore(); }

void ActingAs::restore() {
  if (!own_) return;
  const int outcome = errno;
  transfer_capabilities(SYS_capset, own_capabilities_.data());
  give_thread_to(*own_);
  own_.reset();
  ::prctl(PR_SET_PDEATHSIG, parent_death_signal_);
  errno = outcome;
}

}  // namespace caseprof::os
