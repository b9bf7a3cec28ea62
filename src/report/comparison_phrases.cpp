#include "report/comparison_phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/names.hpp"
#include "report/phrases.hpp"
#include "text/quantity.hpp"

namespace caseprof::report {
namespace {

using compare::CaseChange;
using compare::FunctionChange;
using compare::MetricChange;
using compare::Verdict;

constexpr std::size_t most_functions_shown = 6;

std::string interval_text(const compare::Estimate& estimate, bool is_exact) {
  if (is_exact) return "exact";
  if (!estimate.interval || std::isinf(estimate.value)) return "";
  return fmt::format("{} to {}", percent_text(estimate.interval->low), percent_text(estimate.interval->high));
}

std::string added_text(const compare::CostChange& cost, const std::string& unit) {
  const double added = cost.after - cost.before;
  return (added > 0 ? "+" : "") + text::format_quantity(added, unit);
}

std::string case_title(const compare::Comparison& comparison, const CaseChange& change) {
  const bool is_ambiguous = comparison.has_several_suites && change.has_namesake;
  return (is_ambiguous ? change.id.suite + ": " : "") + display_name(change.id);
}

// Bytes and calls are not slow or fast.
std::string verdict_word(const MetricChange& metric) {
  if (metric.is_suspect) return "suspect";
  if (!metric.has_changed() || text::nanoseconds_in(metric.kind.unit) ||
      (metric.kind.witness == compare::Witness::count && metric.kind.can_regress))
    return std::string(name_of(metric.verdict));
  return metric.verdict == Verdict::slower ? "more" : "less";
}

std::string cause_text(const MetricChange& metric, std::size_t name_columns) {
  if (metric.cause) return place_text(*metric.cause, name_columns);
  if (metric.kind.witness == compare::Witness::waiting) return "it waits; -p cpu,wall shows where";
  const std::string words =
      metric.has_changed() && !metric.kind.profiler.empty() ? "no clear cause" : metric.doubt;
  return metric.likeliest
             ? fmt::format("{}; likeliest: {}", words, place_text(*metric.likeliest, name_columns))
             : words;
}

std::vector<text::Table::Cell> metric_row(const MetricChange& metric, std::string title, std::string rounds,
                                          std::string basis, std::size_t name_columns) {
  return {verdict_word(metric),
          std::move(title),
          text::format_quantity(metric.cost.before, metric.kind.unit),
          text::format_quantity(metric.cost.after, metric.kind.unit),
          percent_text(metric.cost.change.value),
          interval_text(metric.cost.change, metric.is_exact),
          std::move(rounds),
          std::move(basis),
          cause_text(metric, name_columns)};
}

// The time and the count are both in the case's own row.
bool has_row_of_its_own(const MetricChange& metric) {
  const compare::Witness witness = metric.kind.witness;
  return (metric.has_changed() || metric.is_suspect) && witness != compare::Witness::time &&
         witness != compare::Witness::count;
}

std::string rounds_text(const CaseChange& change) {
  if (change.before->rounds == change.after->rounds) return std::to_string(change.after->rounds);
  return fmt::format("{}/{}", change.before->rounds, change.after->rounds);
}

std::string remark_without_costs(const CaseChange& change) {
  if (!change.after || !results::is_failure(change.after->status)) return change.doubt;
  const std::string& reason = change.after->reason;
  return fmt::format("{}: {}", change.doubt.empty() ? results::name_of(change.after->status) : change.doubt,
                     reason.substr(0, reason.find('\n')));
}

// The cause, then those whose own change is certain and not tiny, or that came, went or were inlined.
std::vector<const FunctionChange*> notable_functions(const MetricChange& metric) {
  const auto size_of = [](const compare::CostChange& cost) { return std::abs(cost.after - cost.before); };
  const double least = size_of(metric.cost) / 20;
  const auto is_cause = [&metric](const FunctionChange& function) {
    const auto& named = metric.cause ? metric.cause : metric.likeliest;
    return named && named->name == function.name;
  };
  std::vector<const FunctionChange*> notable;
  for (const FunctionChange& function : metric.functions) {
    const auto& interval = function.self.change.interval;
    const bool is_certain = !interval || interval->excludes_zero();
    const bool has_news = function.fate != compare::Fate::kept &&
                          std::max(function.inclusive.before, function.inclusive.after) >= least;
    if (is_cause(function) || has_news || (is_certain && size_of(function.self) >= least))
      notable.push_back(&function);
  }
  std::ranges::stable_sort(notable, std::greater(), [&](const FunctionChange* function) {
    return std::pair(is_cause(*function), size_of(function->self));
  });
  notable.resize(std::min(notable.size(), most_functions_shown));
  return notable;
}

}  // namespace

std::string percent_text(double fraction) {
  return std::isinf(fraction) ? "from 0"
                              : fmt::format("{:+.{}f}%", 100 * fraction, std::abs(fraction) < 9.995 ? 1 : 0);
}

std::string place_text(const compare::Cause& cause, std::size_t name_columns) {
  std::string name = analysis::short_name(cause.name, name_columns);
  if (cause.line == 0) return name;
  return fmt::format("{} ({}:{})", name, std::filesystem::path(cause.file).filename().string(), cause.line);
}

std::string_view verdict_label(const CaseChange& change) {
  if (change.now_fails()) return "now fails";
  return !change.metrics.empty() && change.metrics.front().is_suspect ? "suspect" : name_of(change.verdict);
}

std::string_view decider_of(const CaseChange& change) {
  if (change.metrics.empty() || change.verdict == Verdict::inconclusive) return "";
  const compare::MetricKind& kind = change.metrics.front().kind;
  return kind.witness == compare::Witness::time || text::nanoseconds_in(kind.unit) ? std::string_view("time")
                                                                                   : kind.name;
}

std::string basis_of(const CaseChange& change) {
  if (change.metrics.empty()) return "";
  const bool is_by_count = change.metrics.front().kind.witness == compare::Witness::count;
  const MetricChange* other =
      change.metric_of(is_by_count ? compare::Witness::time : compare::Witness::count);
  std::string decider(decider_of(change));
  if (other == nullptr || (!is_by_count && !other->is_repeatable)) return decider;
  return fmt::format("{}{}({} {})", decider, decider.empty() ? "" : " ",
                     is_by_count ? "time" : other->kind.name, percent_text(other->cost.change.value));
}

text::Table cases_table(const compare::Comparison& comparison, const std::vector<const CaseChange*>& cases,
                        std::size_t name_columns) {
  text::Table table{.columns = {{"Verdict", ""},
                                {"Case", ""},
                                {"Old", "cost"},
                                {"New", "cost"},
                                {"Change", "share"},
                                {"Interval", "share"},
                                {"Rounds", "count"},
                                {"Decided by", ""},
                                {"Cause", ""}}};
  for (const CaseChange* change : cases) {
    const std::string title = case_title(comparison, *change);
    if (change->metrics.empty()) {
      table.rows.push_back({std::string(verdict_label(*change)), title, "", "", "", "", "", "",
                            remark_without_costs(*change)});
      continue;
    }
    table.rows.push_back(
        metric_row(change->metrics.front(), title, rounds_text(*change), basis_of(*change), name_columns));
    for (const MetricChange& metric : std::span(change->metrics).subspan(1)) {
      if (has_row_of_its_own(metric))
        table.rows.push_back(
            metric_row(metric, fmt::format("{} ({})", title, metric.kind.name), "", "", name_columns));
    }
  }
  return table;
}

std::vector<text::Table> function_tables(const compare::Comparison& comparison, const CaseChange& change,
                                         std::size_t name_columns) {
  std::vector<text::Table> tables;
  for (const MetricChange& metric : change.metrics) {
    // With one case there is room to show what moved, even if that proves nothing.
    const bool is_only_cost =
        comparison.cases.size() == 1 && &metric == &change.metrics.front() && !metric.cost.change.interval;
    if (metric.functions.empty() || (!metric.has_changed() && !metric.is_suspect && !is_only_cost)) continue;
    // More instructions in no more time are no news.
    if (metric.kind.witness == compare::Witness::count && metric.verdict != change.verdict) continue;
    const std::vector<const FunctionChange*> notable = notable_functions(metric);
    if (notable.empty()) continue;
    const std::string& unit = metric.kind.unit;
    text::Table& table = tables.emplace_back(
        text::Table{fmt::format("{}: {} per {}", case_title(comparison, change), metric.kind.name,
                                change.is_per_iteration ? "iteration" : "run"),
                    {{"Self", unit},
                     {"Of the case", "share"},
                     {"Interval", "share"},
                     {"Inclusive", unit},
                     {"Note", ""},
                     {"Function", ""}}});
    for (const FunctionChange* function : notable) {
      table.rows.push_back({added_text(function->self, unit), percent_text(function->self.change.value),
                            interval_text(function->self.change, metric.is_exact),
                            added_text(function->inclusive, unit),
                            std::string(function->fate == compare::Fate::kept ? "" : name_of(function->fate)),
                            analysis::short_name(function->name, name_columns)});
    }
  }
  return tables;
}

std::string tally_of(const compare::Comparison& comparison) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view what, const auto& applies) {
    if (const auto count = std::ranges::count_if(comparison.cases, applies); count > 0)
      parts.push_back(fmt::format("{} {}", count, what));
  };
  add("now failing", &CaseChange::now_fails);
  for (const std::string_view label :
       {"slower", "suspect", "faster", "same", "inconclusive", "added", "removed"})
    add(label, [label](const CaseChange& change) { return verdict_label(change) == label; });
  std::string text =
      fmt::format("{}: {}", text::counted(std::ssize(comparison.cases), "case"), fmt::join(parts, ", "));
  const auto others = std::ranges::count_if(comparison.cases, [](const CaseChange& change) {
    return change.is_regression() && !change.now_fails() && change.verdict != Verdict::slower;
  });
  return others > 0 ? fmt::format("{}; {} worse in another metric", text, others) : text;
}

std::string method_of(const compare::Comparison& comparison) {
  const compare::Rules& rules = comparison.rules;
  const bool needs_rounds = std::ranges::any_of(comparison.cases, [](const CaseChange& change) {
    return change.verdict == Verdict::inconclusive && !change.metrics.empty();
  });
  const char* advice =
      rules.is_paired
          ? " More time, by --max-time or --total-time, or a quieter machine may decide the others."
          : " To decide the others, compare the two programs, or record with `-p cpu,instructions` or "
            "`--repeat N`.";
  return fmt::format(
      "Changes under {:g}% do not count. The cases' intervals hold together with {:g}% confidence.{}",
      100 * rules.threshold, 100 * (1 - rules.alpha), needs_rounds ? advice : "");
}

std::vector<std::string> warnings_of(const compare::Comparison& comparison) {
  std::map<std::string, std::vector<std::string>> cases_by_warning;
  for (const CaseChange& change : comparison.cases) {
    for (const std::string& warning : change.warnings)
      cases_by_warning[warning].push_back(display_name(change.id));
  }
  std::vector<std::string> warnings = comparison.warnings;
  for (const auto& [warning, names] : cases_by_warning)
    warnings.push_back(describe_cases(names) + ": " + warning);
  return warnings;
}

}  // namespace caseprof::report
