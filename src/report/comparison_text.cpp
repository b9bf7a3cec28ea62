#include "report/comparison_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "report/comparison_phrases.hpp"
#include "report/phrases.hpp"
#include "text/markdown.hpp"
#include "text/quantity.hpp"

namespace caseprof::report {
namespace {

using Cases = std::vector<const compare::CaseChange*>;

constexpr std::size_t cause_columns = 48;
constexpr std::size_t function_columns = 90;
constexpr std::size_t most_cases_explained = 10;

std::string painted_rows(const text::Table& table, const Terminal& terminal) {
  std::istringstream lines(text::table_text(table));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const auto starts = [&line](std::string_view word) { return line.starts_with(word); };
    if (starts("slower") || starts("more") || starts("now fails")) line = terminal.paint(Colour::red, line);
    if (starts("faster") || starts("less")) line = terminal.paint(Colour::green, line);
    if (starts("suspect")) line = terminal.paint(Colour::yellow, line);
    if (starts("same")) line = terminal.paint(Colour::dim, line);
    text += line + '\n';
  }
  return text;
}

std::vector<text::Table> explanations_of(const compare::Comparison& comparison) {
  std::vector<text::Table> tables;
  for (const compare::CaseChange& change : comparison.cases) {
    if (tables.size() >= most_cases_explained) break;
    std::ranges::move(function_tables(comparison, change, function_columns), std::back_inserter(tables));
  }
  return tables;
}

std::string markdown_cases(const compare::Comparison& comparison, Cases cases) {
  constexpr std::size_t most_rows = 100;
  const std::size_t left_out = cases.size() - std::min(cases.size(), most_rows);
  cases.resize(cases.size() - left_out);
  return text::markdown_table(cases_table(comparison, cases, cause_columns)) +
         (left_out > 0 ? fmt::format("\nAnd {} more.\n", left_out) : "");
}

std::string headline_of(const compare::Comparison& comparison) {
  if (comparison.has_regression()) return "regression";
  if (!comparison.is_meaningful()) return "could not compare, as no case passed in both builds";
  if (comparison.has_suspect()) return "suspected regression, not decided";
  const auto undecided = std::ranges::count_if(comparison.cases, &compare::CaseChange::is_undecided);
  if (undecided == 0) return "no regression found";
  return fmt::format("{} of {} undecided", undecided, text::counted(std::ssize(comparison.cases), "case"));
}

}  // namespace

std::string comparison_for_terminal(const compare::Comparison& comparison, const Terminal& terminal) {
  Cases cases;
  for (const compare::CaseChange& change : comparison.cases) cases.push_back(&change);
  std::string text = painted_rows(cases_table(comparison, cases, cause_columns), terminal);
  for (const text::Table& table : explanations_of(comparison)) text += '\n' + text::table_text(table);
  return fmt::format("{}\n{}\n{}\n", text, tally_of(comparison),
                     terminal.paint(Colour::dim, method_of(comparison)));
}

std::string comparison_as_markdown(const compare::Comparison& comparison) {
  using text::escape_markdown;
  std::string text = fmt::format("### caseprof: {}\n\n{} against {}. {}.\n", headline_of(comparison),
                                 escape_markdown(comparison.after), escape_markdown(comparison.before),
                                 tally_of(comparison));
  Cases news;
  Cases undecided;
  Cases unchanged;
  for (const compare::CaseChange& change : comparison.cases) {
    const bool is_news = change.is_regression() || change.is_suspect();
    (!is_news && change.verdict == compare::Verdict::same           ? unchanged
     : !is_news && change.verdict == compare::Verdict::inconclusive ? undecided
                                                                    : news)
        .push_back(&change);
  }
  if (!news.empty()) text += '\n' + markdown_cases(comparison, news);
  for (const text::Table& table : explanations_of(comparison)) text += '\n' + text::markdown_table(table);
  for (const auto& [cases, words] :
       {std::pair(&undecided, "undecided"), std::pair(&unchanged, "with no change found")}) {
    if (cases->empty()) continue;
    text += fmt::format("\n<details><summary>{} {}</summary>\n\n{}\n</details>\n",
                        text::counted(std::ssize(*cases), "case"), words, markdown_cases(comparison, *cases));
  }
  for (const std::string& warning : warnings_of(comparison))
    text += fmt::format("\n> **Warning:** {}\n", escape_markdown(warning));
  return text + '\n' + method_of(comparison) + '\n';
}

}  // namespace caseprof::report
