#pragma once

#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "text/table.hpp"

// A comparison in words and tables, for the terminal and Markdown alike. The caller makes them printable.
namespace caseprof::report {

std::string percent_text(double fraction);
// "parse (lexer.cpp:12)".
std::string place_text(const compare::Cause& cause, std::size_t name_columns);

// The verdict, or "now fails" or "suspect".
std::string_view verdict_label(const compare::CaseChange& change);
// "time" or "instructions"; empty if nothing decided.
std::string_view decider_of(const compare::CaseChange& change);
// The same, with the other one's change: "instructions (time +3.1%)".
std::string basis_of(const compare::CaseChange& change);

// One row for each case, and one more for each further metric that changed. The first column is the verdict.
text::Table cases_table(const compare::Comparison& comparison,
                        const std::vector<const compare::CaseChange*>& cases, std::size_t name_columns);

// For each metric that changed, the functions that matter most. Functions' names are in the last column.
std::vector<text::Table> function_tables(const compare::Comparison& comparison,
                                         const compare::CaseChange& change, std::size_t name_columns);

// "3 cases: 1 slower, 2 same".
std::string tally_of(const compare::Comparison& comparison);

// What the intervals mean, and what would decide the inconclusive cases.
std::string method_of(const compare::Comparison& comparison);

// The comparison's own, then each of the cases' once, with the cases that have it.
std::vector<std::string> warnings_of(const compare::Comparison& comparison);

}  // namespace caseprof::report
