#pragma once

#include <string>
#include <string_view>

namespace caseprof::text {

// The symbol without "@VERSION" and without the suffixes that compilers give to a function's clones and
// parts.
std::string_view without_suffixes(std::string_view symbol);

// Whether it starts as a symbol of C++ or Rust does.
bool is_mangled(std::string_view symbol);

// Without suffixes, demangled, and without Rust's hashes.
std::string readable_name(std::string_view symbol);

// For a name that another tool wrote, which may have been demangled in part.
std::string readable_imported_name(std::string_view name);

}  // namespace caseprof::text
