#pragma once

#include "cli/compare_builds.hpp"
#include "report/terminal.hpp"

// How `compare` and `bisect` hand over what they found.
namespace caseprof::cli {

// Found out before the rounds are run, not after.
void require_findings_folders(const CompareOptions& options);

// A document on standard output is not mixed with anything else.
report::Terminal terminal_for(const Findings& findings);
// "-" is standard output.
void deliver(const std::filesystem::path& file, const std::string& text);

// Prints the warnings and the tables, and returns the path of the page that it writes.
std::filesystem::path show_comparison(const Compared& compared, const report::Terminal& terminal);

// Throws if nothing could be compared.
ExitStatus status_of(const compare::Comparison& comparison, FailOn fail_on);

}  // namespace caseprof::cli
