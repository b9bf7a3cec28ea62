#pragma once

#include <string>
#include <string_view>

namespace caseprof::symbols {

// The symbol without "@VERSION" and without the suffixes that compilers give to a function's clones and
// parts.
std::string_view without_suffixes(std::string_view symbol);

// The same, demangled if it is a C++ name.
std::string readable_name(std::string_view symbol);

}  // namespace caseprof::symbols
