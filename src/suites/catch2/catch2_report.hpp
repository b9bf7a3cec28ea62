#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "suites/suite.hpp"

// Catch2's console report, written to a file. Its XML reporter would be easier to read, but takes over
// std::cout: a test that redirects its output would fail, and in version 2 one that calls `exit` crashes.
namespace caseprof::suites {

// Catch2 3 exits with this when every test that it ran was skipped.
inline constexpr int catch2_all_skipped = 4;

// The console report that a text holds amid the program's own output, if it was finished.
std::optional<std::string> find_catch2_report(const std::string& text);

// For a program whose `main` chose another reporter, which wrote `text`.
Verdict judge_catch2_exit(const std::string& text, int major_version, const Attempt& attempt, os::Exit exit);

// The name of the test or section whose end this line of a report is.
std::optional<std::string> catch2_timed_name(const std::string& line);
// From the part of a report that is about one test, which has these tags.
Verdict judge_catch2_test(const std::string& report, const std::string& tags);

// For a report with durations, which name the test. `selected` is the number of tests that should have run.
Verdict judge_catch2_report(const std::string& report, const std::string& name, std::size_t selected,
                            const Attempt& attempt, os::Exit exit);

}  // namespace caseprof::suites
