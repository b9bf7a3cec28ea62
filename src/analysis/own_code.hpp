#pragma once

#include <string_view>

#include "profile/profile.hpp"

namespace caseprof::analysis {

// Where a cost goes that is no own function's.
inline constexpr std::string_view framework_frame = "[framework]";
inline constexpr std::string_view start_and_exit_frame = "[start-up and exit]";

// Whether waiting is the waiting function's cost like any other, or stands below it, as "Table::lookup
// [futex]".
enum class Waits : bool { merged, named };

// The same samples with only the program's own frames. What a function spends in libraries, the allocator and
// the kernel becomes its self cost, at the line of the call. What caseprof spends goes under [caseprof].
profile::Profile own_code_of(const profile::Profile& profile, Waits waits);

// As the user is shown it: with named waits, and without the counts of calls to other functions than the
// program's own, which would pass for calls to their callers.
profile::Profile own_view_of(const profile::Profile& profile);

// Whether a function of that view says nothing about the program, as [unsampled] does.
bool is_incidental(std::string_view name);

// Takes out the counts of calls to caseprof's own functions, and of their calls to built-in ones.
void clear_observers_calls(profile::Profile& profile);

// Only the C and C++ libraries and the kernel are folded into their callers.
profile::Profile without_builtins(profile::Profile profile);
bool is_builtin(const profile::Function& function);

}  // namespace caseprof::analysis
