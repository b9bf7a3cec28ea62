#include "report/comparison_json.hpp"

#include <nlohmann/json.hpp>

#include "report/comparison_phrases.hpp"

namespace caseprof::report {
namespace {

using Json = nlohmann::ordered_json;

// A number that is not finite is written as null.
void put_cost(Json& json, const compare::CostChange& cost) {
  json["change"] = cost.change.value;
  const auto& interval = cost.change.interval;
  json["interval"] = interval ? Json::array({interval->low, interval->high}) : Json();
  json["old"] = cost.before;
  json["new"] = cost.after;
}

Json functions_json(const std::vector<compare::FunctionChange>& functions) {
  Json list = Json::array();
  for (const compare::FunctionChange& function : functions) {
    Json& entry = list.emplace_back();
    entry["name"] = function.name;
    entry["status"] = name_of(function.fate);
    put_cost(entry, function.self);
    put_cost(entry["inclusive"], function.inclusive);
  }
  return list;
}

Json cause_json(const std::optional<compare::Cause>& cause) {
  if (!cause) return {};
  return {{"name", cause->name},
          {"file", cause->file.empty() ? Json() : Json(cause->file)},
          {"line", cause->line == 0 ? Json() : Json(cause->line)},
          {"change", cause->change}};
}

void put_metric(Json& json, const compare::MetricChange& metric) {
  put_cost(json, metric.cost);
  json["unit"] = metric.kind.unit;
  json["cause"] = cause_json(metric.cause);
  json["likeliest"] = cause_json(metric.likeliest);
  json["functions"] = functions_json(metric.functions);
  json["all_functions"] = functions_json(metric.all_functions);
}

Json side_json(const std::optional<compare::Side>& side) {
  Json json;
  if (!side) return json;
  json["status"] = results::name_of(side->status);
  json["reason"] = side->reason;
  json["rounds"] = side->rounds;
  json["folder"] = side->folder.string();
  return json;
}

Json case_json(const compare::CaseChange& change) {
  Json json;
  json["name"] = change.id.name;
  json["suite"] = change.id.suite;
  json["occurrence"] = change.id.occurrence;
  json["verdict"] = name_of(change.verdict);
  json["reason"] = change.doubt;
  json["regression"] = change.is_regression();
  json["suspect"] = change.is_suspect();
  json["decided_by"] = decider_of(change).empty() ? Json() : Json(decider_of(change));
  json["now_fails"] = change.now_fails();
  json["per"] = change.is_per_iteration ? "iteration" : "run";
  json["old_case"] = side_json(change.before);
  json["new_case"] = side_json(change.after);
  json["warnings"] = change.warnings;
  for (const char* key : {"metric", "change", "interval", "cause", "likeliest"}) json[key] = nullptr;
  for (const char* key : {"functions", "all_functions", "other_metrics"}) json[key] = Json::array();
  for (const compare::MetricChange& metric : change.metrics) {
    const bool is_cost = &metric == &change.metrics.front();
    Json& entry = is_cost ? json : json["other_metrics"].emplace_back();
    entry["metric"] = metric.kind.name;
    entry["verdict"] = name_of(metric.verdict);
    entry["reason"] = metric.doubt;
    entry["exact"] = metric.is_exact;
    if (!is_cost) {
      entry["regression"] = metric.is_regression();
      entry["suspect"] = metric.is_suspect;
    }
    put_metric(entry, metric);
  }
  return json;
}

}  // namespace

std::string comparison_as_json(const compare::Comparison& comparison) {
  Json json;
  json["format"] = 1;
  json["old"] = comparison.before;
  json["new"] = comparison.after;
  json["threshold"] = comparison.rules.threshold;
  json["confidence"] = 1 - comparison.rules.alpha;
  json["paired"] = comparison.rules.is_paired;
  json["regression"] = comparison.has_regression();
  json["suspect"] = comparison.has_suspect();
  json["undecided"] = comparison.has_undecided();
  json["warnings"] = comparison.warnings;
  Json& cases = json["cases"] = Json::array();
  for (const compare::CaseChange& change : comparison.cases) cases.push_back(case_json(change));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace caseprof::report
