#include "report/culprits_text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/names.hpp"
#include "report/comparison_phrases.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::report {
namespace {

std::string symptom_line(const revisions::Culprit& culprit) {
  const auto& [id, metric, is_repeatable, cost] = culprit.symptom;
  if (metric.empty()) return display_name(id) + " fails";
  return fmt::format("{}: {}{} from {} to {}", display_name(id), metric,
                     cost.before == 0 ? "" : ' ' + percent_text(cost.change.value) + ',',
                     text::format_quantity(cost.before, culprit.unit),
                     text::format_quantity(cost.after, culprit.unit));
}

std::vector<std::string> blame_lines(const Blame& blame) {
  constexpr std::size_t most_symptoms = 10;
  constexpr std::size_t name_columns = 100;
  std::vector<std::string> lines{"First bad commit: " + blame.commit.title()};
  if (!blame.doubtful.empty()) {
    lines = {"The first bad commit is one of these, as all but the last could not be judged:"};
    for (const revisions::Commit& commit : blame.doubtful) lines.push_back("  " + commit.title());
    lines.push_back("  " + blame.commit.title());
  }
  for (const revisions::Culprit& culprit :
       std::span(blame.culprits).first(std::min(blame.culprits.size(), most_symptoms)))
    lines.push_back("  " + symptom_line(culprit));
  if (blame.culprits.size() > most_symptoms)
    lines.push_back(fmt::format("  and {} more", blame.culprits.size() - most_symptoms));
  if (const auto& cause = blame.cause) {
    const std::string place = cause->line == 0 ? "" : fmt::format(" ({}:{})", cause->file, cause->line);
    lines.push_back(fmt::format("  Function: {}{}", analysis::short_name(cause->name, name_columns), place));
  } else if (!blame.culprits.front().symptom.metric.empty()) {
    lines.emplace_back("  Function: no clear cause");
  }
  for (const std::string& line : plain_lines(blame.changed_lines)) lines.push_back("    " + line);
  return lines;
}

}  // namespace

std::string bisection_for_terminal(const Bisection& bisection) {
  std::string all;
  for (const Blame& blame : bisection.blames) {
    all += '\n';
    for (const std::string& line : blame_lines(blame)) all += text::printable(line) + '\n';
  }
  if (!bisection.skipped.empty()) all += '\n';
  for (const auto& [commit, reason] : bisection.skipped)
    all += text::printable(fmt::format("Skipped {}: {}.", commit.title(), reason)) + '\n';
  return all;
}

std::string bisection_as_json(const Bisection& bisection) {
  using Json = nlohmann::ordered_json;
  Json json{{"format", 1}, {"regressions", Json::array()}, {"skipped", Json::array()}};
  const auto hash_of = [](const revisions::Commit& commit) {
    return commit.is_working_tree() ? Json() : Json(commit.hash);
  };
  for (const Blame& blame : bisection.blames) {
    for (const revisions::Culprit& culprit : blame.culprits) {
      const auto& [id, metric, is_repeatable, cost] = culprit.symptom;
      Json& entry = json["regressions"].emplace_back(Json{{"name", id.name},
                                                          {"occurrence", id.occurrence},
                                                          {"metric", metric.empty() ? Json() : Json(metric)},
                                                          {"old", cost.before},
                                                          {"new", cost.after},
                                                          {"change", cost.change.value},
                                                          {"commit", hash_of(blame.commit)},
                                                          {"subject", blame.commit.subject},
                                                          {"doubtful", Json::array()},
                                                          {"cause", nullptr},
                                                          {"changed_lines", blame.changed_lines}});
      for (const revisions::Commit& commit : blame.doubtful) entry["doubtful"].push_back(hash_of(commit));
      if (const auto& cause = culprit.cause)
        entry["cause"] = {
            {"name", cause->name}, {"file", cause->file}, {"line", cause->line}, {"change", cause->change}};
    }
  }
  for (const auto& [commit, reason] : bisection.skipped)
    json["skipped"].push_back({{"commit", hash_of(commit)}, {"reason", reason}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace caseprof::report
