#include "report/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/quantity.hpp"

namespace caseprof::report {

std::string display_name(const results::CaseId& id) {
  return id.occurrence == 1 ? id.name : fmt::format("{} (#{})", id.name, id.occurrence);
}

std::string describe_cases(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 3;
  if (names.size() == 1) return names.front();
  const std::size_t named = std::min(names.size(), most_named);
  std::string text = text::counted(std::ssize(names), "case") + " (";
  for (std::size_t index = 0; index < named; ++index) text += (index == 0 ? "" : ", ") + names[index];
  if (named < names.size()) text += fmt::format(" and {} more", names.size() - named);
  return text + ")";
}

std::string which_section_run(const results::CaseRecord& record) {
  const results::SectionRuns runs = record.section_runs.value_or(results::SectionRuns{});
  return runs.number == 0 || runs.count < 2 ? "" : fmt::format("run {} of {}", runs.number, runs.count);
}

std::string other_metrics_of(const profile::Profile& profile) {
  std::string text;
  for (std::size_t index = 0; index < profile.metrics().size(); ++index) {
    if (index != profile.default_metric) text += (text.empty() ? "" : ", ") + profile.metrics()[index].name;
  }
  return text;
}

std::string hottest_share(const results::ProfileSummary& summary) {
  return text::format_share(static_cast<double>(summary.hottest_self),
                            static_cast<double>(summary.hottest_whole()));
}

std::string headlines_of(const results::CaseRecord& record) {
  std::string text;
  for (const results::ProfileSummary& summary : record.profiles) {
    if (!summary.headline.empty()) text += (text.empty() ? "" : "; ") + summary.headline;
  }
  return text;
}

const results::BenchmarkResult* leading_result(const results::CaseRecord& record) {
  for (const std::string_view aggregate : {"median", "mean", ""}) {
    const auto found = std::ranges::find(record.benchmark, aggregate, &results::BenchmarkResult::aggregate);
    if (found != record.benchmark.end()) return &*found;
  }
  return nullptr;
}

std::vector<std::string> warning_lines(const results::NoticeTally& cases) {
  std::vector<std::string> lines;
  for (const auto& [sum, names] : cases.entries()) {
    if (!is_hint(sum)) lines.push_back(describe_cases(names) + ": " + sentence_of(sum));
  }
  return lines;
}

std::vector<std::string> hint_lines(const results::NoticeTally& cases) {
  std::vector<std::string> lines;
  for (const auto& [sum, names] : cases.entries()) {
    if (is_hint(sum)) lines.push_back(text::counted(std::ssize(names), "case") + ": " + sentence_of(sum));
  }
  return lines;
}

}  // namespace caseprof::report
