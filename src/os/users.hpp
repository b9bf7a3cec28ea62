#pragma once

#include <linux/capability.h>
#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

// What caseprof does on another user's word, it does with that user's rights.
namespace caseprof::os {

struct User {
  uid_t id = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;  // supplementary

  bool is_in(gid_t wanted) const;
};

// Owns nothing, so has only the rights that everybody has.
inline constexpr uid_t anybody = ~uid_t{1};

// Whose word counts as our own: this user, root, and whoever became root through sudo.
bool is_trusted(uid_t user);
// The group that this trusted user's files get by default, which a umask of 002 lets write to them.
bool is_trusted_group(gid_t group, uid_t user);
// Whose rights this thread has over files.
uid_t file_system_user();
// "nobody (uid 65534)".
std::string describe_user(uid_t user);
// With the groups that a login would give. Those of a trusted user do not matter, and are not looked up.
User user_with_id(uid_t id);
// Nothing once it has gone. A process that is only partly root counts as the other user.
std::optional<User> user_of_process(pid_t pid);

// While it lives, this thread and those that it starts have only that user's access to files. It changes
// nothing for a trusted user.
class ActingAs {
 public:
  explicit ActingAs(const User& user);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs();

  // False if the thread kept its own rights, since it takes root to assume another's.
  explicit operator bool() const { return has_their_rights_; }

 private:
  using Capabilities = std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3>;

  void restore();

  bool has_their_rights_ = false;
  std::optional<User> own_;  // if there is something to restore
  Capabilities own_capabilities_{};
  int parent_death_signal_ = 0;
};

}  // namespace caseprof::os
