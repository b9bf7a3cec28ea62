#pragma once

#if __cplusplus < 201703L
#error "caseprof's C++ API needs -std=c++17 or later; older code can use <caseprof/caseprof.h>"
#endif

#include <array>
#include <string_view>

#include "caseprof/caseprof.h"
#include "caseprof/detail/option_list.hpp"
#include "caseprof/error.hpp"

// Two sets of symbols, so that one program can mix files built with and without CASEPROF_DISABLE.
#ifdef CASEPROF_DISABLE
#define CASEPROF_VARIANT disabled
#else
#define CASEPROF_VARIANT enabled
#endif

namespace caseprof::detail {
inline namespace CASEPROF_VARIANT {

#ifdef CASEPROF_DISABLE
inline constexpr bool is_compiled_in = false;
#else
inline constexpr bool is_compiled_in = true;
#endif

inline void check(caseprof_status status) {
  if (status == CASEPROF_FAILED) fail_with<Error>(caseprof_last_error());
  if (status == CASEPROF_MISUSED) fail_with<UsageError>(caseprof_last_error());
}

inline bool is_wanted(std::string_view name) noexcept {
  return caseprof_is_wanted(name.empty() ? "" : name.data(), name.size()) != 0;
}

enum class Lifetime : bool { free, scoped };
// What becomes of a section's runs if no `rerun` option says.
enum class Runs : bool { overwrite, add_up };

// Not inlined, so that its buffers are off the stack while the body runs.
[[gnu::noinline]] inline caseprof_status begin_section(std::string_view name, const Options& options,
                                                       Lifetime lifetime, Runs runs,
                                                       caseprof_section& id) noexcept {
  OptionList list(options);
  if (runs == Runs::add_up) list.add_up();
  if (name.size() > max_name_size) {
    list.refuse("the section's name is longer than 4,000 bytes. Shorten it.");
  } else if (name.find('\0') != name.npos) {
    list.refuse("the section's name holds a zero byte. Remove it.");
  }
  std::array<char, max_name_size + 1> text;
  text[name.copy(text.data(), max_name_size)] = '\0';
  return lifetime == Lifetime::scoped ? caseprof_begin_scoped(text.data(), list.get(), &id)
                                      : caseprof_begin(text.data(), list.get(), &id);
}

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof::detail
