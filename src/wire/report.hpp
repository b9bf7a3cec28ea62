#pragma once

// How the cutter library is told to turn a framework's running report into cuts.
namespace caseprof::wire {

// A ReportRoute, a CutPace, and then the path that the framework is to report to.
inline constexpr const char* report_variable = "CASEPROF_INTERNAL_REPORT";
// The program's output is logged at the report's path with this ending.
inline constexpr const char* report_log_suffix = ".log";

enum class ReportRoute : char {
  file = 'f',
  file_and_signal_stacks = 's',  // for a framework whose signal stack tells more than its report
  socket = 'n',
};

enum class CutPace : char { goes_on = 'g', waits = 'w' };

// What the cutter puts into a report of `file_and_signal_stacks`.
inline constexpr char signal_stack_set[] = "\x0e\n";
inline constexpr char signal_stack_restored[] = "\x0f\n";

}  // namespace caseprof::wire
