// Catch2 sets a signal stack before each run of a test's body, asking for the old one, and puts that back
// afterwards. Nothing else shows where a test begins, or that its sections are over. Boost.Test's show that
// tests go on while its log is turned off.

#include <csignal>

#include "cutter/report.hpp"

namespace caseprof::cutter {

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
extern "C" [[gnu::visibility("default")]] int sigaltstack(const stack_t* stack, stack_t* old) noexcept {
  if (stack != nullptr && is_routed(wire::ReportRoute::file_and_signal_stacks))
    add_to_report(old != nullptr ? wire::signal_stack_set : wire::signal_stack_restored);
  return next_after<::sigaltstack>("sigaltstack")(stack, old);
}

}  // namespace caseprof::cutter
