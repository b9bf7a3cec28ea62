#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace caseprof::os {

// Something caseprof could not do. The text is for the user: what failed, what was found, what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string describe_errno(int code) { return std::generic_category().message(code); }

// "<what>: <the system's reason>", with advice where the reason has an obvious remedy.
inline Error system_error(const std::string& what, int code = errno) {
  std::string text = what + ": " + describe_errno(code) + ".";
  if (code == ENOSPC || code == EDQUOT) text += " Free some space, or choose another folder with --output.";
  if (code == EMFILE) text += " Lower --jobs, or raise `ulimit -n`.";
  return Error(text);
}

}  // namespace caseprof::os
