#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "results/case_record.hpp"
#include "results/notice_sums.hpp"

// Wording that the terminal and the page share. The caller makes it printable.
namespace caseprof::report {

// The name, with " (#2)" for a duplicate.
std::string display_name(const results::CaseId& id);

// "Sort.Large", or "12 cases (A, B, C and 9 more)".
std::string describe_cases(const std::vector<std::string>& names);

// "run 3 of 5" for a section that kept one of several runs, else empty.
std::string which_section_run(const results::CaseRecord& record);

// The names of all metrics but the default one, with commas.
std::string other_metrics_of(const profile::Profile& profile);

std::string hottest_share(const results::ProfileSummary& summary);

// What the profilers without stacks say in a few words.
std::string headlines_of(const results::CaseRecord& record);

// The row that best stands for a benchmark: its median, else its mean, else its first.
const results::BenchmarkResult* leading_result(const results::CaseRecord& record);

// One line for each notice of those cases, but for hints: "a: Sentence.", or "2 cases (a, b): Sentence."
std::vector<std::string> warning_lines(const results::NoticeTally& cases);
// Likewise for the hints, which count their cases without naming them.
std::vector<std::string> hint_lines(const results::NoticeTally& cases);

}  // namespace caseprof::report
