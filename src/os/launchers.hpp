#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::os {

// What a word of a command holds, from `start` to its end.
struct WordRole {
  enum class Kind : std::uint8_t {
    ordinary,
    value,      // of the environment variable `variable`
    script,     // for a shell
    more_words  // for the same launcher, as after `env -S`
  };
  Kind kind = Kind::ordinary;
  std::size_t start = 0;
  std::string variable;
};

// The role of a word that is NAME=VALUE from `start` on; `ordinary` if it is not.
WordRole role_of_assignment(std::string_view word, std::size_t start = 0);

struct KnownLauncher;

// Follows the words of one command through the programs that set variables for the next: env, sudo, docker.
// One is noticed anywhere, so those that set none, such as `timeout 5`, need not be known.
class LauncherTracker {
 public:
  WordRole next(std::string_view word);

 private:
  struct Active {
    const KnownLauncher* launcher;
    int operands = 0;  // so far, other than assignments
  };
  enum class Expect : std::uint8_t { anything, other, assignment, modification, name, value, script, words };

  WordRole take(Expect expected, std::string_view word, std::size_t start);
  WordRole take_option(std::string_view word);
  WordRole take_operand(std::string_view word, bool follows_option);
  Expect expected_after(std::string_view option) const;

  // Several, because a word such as "env" may be no launcher but the value of another one's option.
  std::vector<Active> active_;
  Expect expected_ = Expect::anything;
  bool follows_option_ = false;
  bool awaits_script_ = false;
  std::string name_;
};

}  // namespace caseprof::os
