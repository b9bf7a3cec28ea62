#pragma once

#include <optional>

#include "analysis/roles.hpp"

namespace caseprof::analysis {

// Whether it can only be Rust's.
bool shows_rust(const profile::Function& function);

// Nothing unless it is Rust's. Without a file that takes other signs of Rust in its module, since C++ may
// have a namespace `core` too.
std::optional<Role> role_of_rust(const profile::Function& function, bool module_has_rust);

}  // namespace caseprof::analysis
