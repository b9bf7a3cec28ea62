#pragma once

#include "profile/profile.hpp"

namespace caseprof::capture {

// Whether a function belongs to the kernel, the loader, the C library or the C++ library, templates included.
bool is_builtin(const profile::Function& function);

// With a note that says so.
profile::Profile without_builtins(const profile::Profile& profile);

}  // namespace caseprof::capture
