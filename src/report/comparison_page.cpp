#include "report/comparison_page.hpp"

#include <fmt/format.h>

#include "compare/differential.hpp"
#include "os/files.hpp"
#include "report/comparison_phrases.hpp"
#include "report/page.hpp"
#include "report/page_json.hpp"
#include "report/page_profile.hpp"
#include "report/phrases.hpp"
#include "results/json.hpp"
#include "text/quantity.hpp"

namespace caseprof::report {
namespace {

// A number that is not finite is written as null.
PageJson cost_change_json(const compare::CostChange& cost) {
  PageJson json{{"before", cost.before}, {"after", cost.after}, {"change", cost.change.value}};
  if (const auto& interval = cost.change.interval) json["interval"] = {interval->low, interval->high};
  return json;
}

// What one build's profile says of its own faults.
void add_profile_warnings(PageJson& warnings, std::string_view build, const compare::Side& side,
                          const std::string& profiler) {
  if (side.imported) {
    for (const std::string& note : side.imported->notes)
      warnings.push_back(fmt::format("{}: {}", build, note));
    return;
  }
  const results::CaseRecord record = results::read_case_json(os::read_file(side.folder / results::case_file));
  for (const results::ProfileSummary& summary : record.profiles) {
    if (summary.profiler != profiler) continue;
    for (const std::string& warning : sentences_of(summary.notices))
      warnings.push_back(fmt::format("{}: {}", build, warning));
    const results::Sampling sampling = summary.sampling.value_or(results::Sampling{});
    if (sampling.lost_samples == 0 && sampling.truncated_samples == 0) continue;
    warnings.push_back(fmt::format("{}: of {}, {} lost and {} truncated.", build,
                                   text::counted(sampling.samples, "sample"), sampling.lost_samples,
                                   text::format_share(sampling.truncated_share(), 1)));
  }
}

PageJson function_changes_json(const std::vector<compare::FunctionChange>& functions) {
  PageJson list = PageJson::array();
  for (const compare::FunctionChange& function : functions) {
    list.push_back({{"name", function.name},
                    {"fate", name_of(function.fate)},
                    {"self", cost_change_json(function.self)},
                    {"inclusive", cost_change_json(function.inclusive)}});
  }
  return list;
}

PagePart metric_detail(const compare::CaseChange& change, const compare::MetricChange& metric) {
  PagePart part;
  PageJson json{{"resolution", compare::differential_resolution},
                {"warnings", PageJson::array()},
                {"functions", function_changes_json(metric.functions)},
                {"allFunctions", function_changes_json(metric.all_functions)}};
  // The verdicts stand without the graph.
  try {
    const auto stacks = compare::differential_profile(change, metric);
    if (!stacks || !change.before || !change.after) throw std::runtime_error("No stacks were recorded.");
    json["stacks"] = packed_profile(*stacks, part.functions);
    add_profile_warnings(json["warnings"], "Old", *change.before, metric.kind.profiler);
    add_profile_warnings(json["warnings"], "New", *change.after, metric.kind.profiler);
  } catch (const std::runtime_error& error) {
    json.erase("stacks");
    json["problem"] = error.what();
  }
  part.json = page_text(json);
  return part;
}

PageJson metric_change_json(const compare::CaseChange& change, const compare::MetricChange& metric,
                            Page& page) {
  PageJson json{{"name", metric.kind.name},           {"unit", metric.kind.unit},
                {"verdict", name_of(metric.verdict)}, {"doubt", metric.doubt},
                {"isExact", metric.is_exact},         {"cost", cost_change_json(metric.cost)}};
  json["title"] = metric.kind.title.empty() ? metric.kind.name : metric.kind.title;
  json["isSuspect"] = metric.is_suspect;
  json["isWitness"] =
      metric.kind.witness == compare::Witness::time || metric.kind.witness == compare::Witness::count;
  if (const auto& cause = metric.cause ? metric.cause : metric.likeliest) {
    json[metric.cause ? "cause" : "likeliest"] = {{"name", page.spelled(cause->name)},
                                                  {"file", cause->file},
                                                  {"line", cause->line},
                                                  {"change", cause->change}};
  }
  if (!metric.all_functions.empty()) json["part"] = page.add_part(metric_detail(change, metric));
  return json;
}

// With a link to the case in its own folder's index, unless this page is about to replace that.
PageJson build_json(const compare::Side& side, const results::ResultFolder& output) {
  PageJson json{{"status", results::name_of(side.status)}, {"reason", side.reason}, {"rounds", side.rounds}};
  if (side.imported) return json;
  std::error_code error;
  std::filesystem::path root = side.folder.parent_path().parent_path();
  if (side.folder.parent_path().filename() == results::sections_folder)
    root = root.parent_path().parent_path();
  const std::filesystem::path index =
      std::filesystem::canonical(root / "index.html", error).lexically_relative(output.path());
  if (error || (index == "index.html" && !output.has_run())) return json;
  // The index knows a case by its folder's URL, which is then a value in another.
  json["url"] = fmt::format("{}#case={}", relative_url(index),
                            relative_url(relative_url(side.folder.lexically_relative(root))));
  return json;
}

PageJson case_change_json(const compare::CaseChange& change, const results::ResultFolder& output,
                          Page& page) {
  PageJson json{{"key", results::folder_name(change.id)},
                {"suite", change.id.suite},
                {"name", display_name(change.id)},
                {"verdict", verdict_label(change)},
                {"basis", basis_of(change)},
                {"doubt", change.doubt},
                {"per", change.is_per_iteration ? "iteration" : "run"},
                {"warnings", change.warnings},
                {"metrics", PageJson::array()}};
  if (change.before) json["before"] = build_json(*change.before, output);
  if (change.after) json["after"] = build_json(*change.after, output);
  for (const compare::MetricChange& metric : change.metrics)
    json["metrics"].push_back(metric_change_json(change, metric, page));
  return json;
}

}  // namespace

std::filesystem::path write_comparison_page(const compare::Comparison& comparison,
                                            const results::ResultFolder& folder) {
  const results::FolderLock lock = folder.lock_pages();
  Page page(folder.path(), "compare");
  PageJson report{{"kind", "comparison"},
                  {"before", comparison.before},
                  {"after", comparison.after},
                  {"threshold", comparison.rules.threshold},
                  {"hasSuites", comparison.has_several_suites},
                  {"tally", tally_of(comparison)},
                  {"method", method_of(comparison)},
                  {"warnings", warnings_of(comparison)},
                  {"cases", PageJson::array()}};
  for (const compare::CaseChange& change : comparison.cases)
    report["cases"].push_back(case_change_json(change, folder, page));

  const std::string html = page.html(comparison.before + " → " + comparison.after, page_text(report));
  std::filesystem::path path = folder.path() / comparison_page_name;
  os::write_file_atomically(path, html);
  if (!folder.has_run()) os::write_file_atomically(folder.path() / "index.html", html);
  page.remove_stale_scripts();
  return path;
}

}  // namespace caseprof::report
