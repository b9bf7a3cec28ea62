#pragma once

#include "caseprof/detail/library.hpp"

namespace caseprof {
inline namespace CASEPROF_VARIANT {

// Begins the section "application" if the `enable` option is on. Then a second start is a UsageError.
inline void start(const Options& options = {}) {
  if (detail::is_compiled_in) detail::check(caseprof_start(detail::OptionList(options).get()));
}

// Returns once the files exist. If `enable` is on, a stop with nothing running is a UsageError.
inline void stop() { detail::check(caseprof_stop()); }

[[nodiscard]] inline bool is_running() noexcept { return caseprof_is_running() != 0; }

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof
