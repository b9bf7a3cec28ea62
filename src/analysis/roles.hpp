#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::analysis {

// Whose code a function is.
enum class Role : std::uint8_t {
  own,
  main,         // own code too
  start,        // leads to `main`, or to a thread's function
  runner,       // where a test framework takes over from `main`
  framework,    // the rest of it
  runtime,      // the C and C++ libraries, their templates, the loader, the allocator, Python's built-ins
  interpreter,  // Python's own native code
  library,      // another that is installed with the system; Rust's standard library, and others' crates
  kernel,
  caseprof,
  wait,    // no function, but what a thread waits for: [futex]
  marker,  // no function: [truncated]
};

std::string_view name_of(Role role);

inline bool is_own(Role role) { return role == Role::own || role == Role::main; }

// By FunctionId. Where a function does not say where it is from, its callers do.
std::vector<Role> roles_of(const profile::Profile& profile);

}  // namespace caseprof::analysis
