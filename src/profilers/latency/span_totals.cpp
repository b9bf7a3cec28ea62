#include "profilers/latency/span_totals.hpp"

#include <nlohmann/json.hpp>

namespace caseprof::profilers {

void SpanTotals::add(const record::SpanTroubles& more) {
  troubles.missed_for_sites += more.missed_for_sites;
  troubles.missed_in_handlers += more.missed_in_handlers;
  troubles.waited_ns += more.waited_ns;
}

void SpanTotals::absorb(const SpanTotals& earlier) {
  sequences.absorb(earlier.sequences);
  timeline.absorb(earlier.timeline);
  for (const auto& [mismatch, count] : earlier.mismatches) mismatches[mismatch] += count;
  spans += earlier.spans;
  marks += earlier.marks;
  add(earlier.troubles);
}

nlohmann::json encode_span_totals(const SpanTotals& totals, const record::SpanSites& sites) {
  using nlohmann::json;
  const auto site_of = [&sites](record::SpanSiteId id) {
    return json{{"name", sites[id].name}, {"file", sites[id].file}, {"line", sites[id].line}};
  };
  json whole{{"spans", totals.spans},
             {"marks", totals.marks},
             {"missed_for_sites", totals.troubles.missed_for_sites},
             {"missed_in_handlers", totals.troubles.missed_in_handlers},
             {"waited_ns", totals.troubles.waited_ns},
             {"sequences", json::array()},
             {"mismatches", json::array()}};
  for (const Sequences::Sequence* sequence : totals.sequences.most_frequent_first()) {
    json& steps = whole["sequences"].emplace_back();
    for (std::size_t index = 0; const Step& step : sequence->first) {
      const StepTimes& times = sequence->second[index++];
      json& entry = steps.emplace_back(site_of(step.site));
      entry["depth"] = step.depth;
      entry["traits"] = step.traits;
      entry["total"] = times.total.to_numbers();
      entry["self"] = times.self.to_numbers();
      entry["offset"] = times.offset.to_numbers();
    }
  }
  for (const auto& [mismatch, count] : totals.mismatches) {
    json& entry = whole["mismatches"].emplace_back(site_of(mismatch.second));
    entry["kind"] = mismatch.first;
    entry["count"] = count;
  }
  return whole;
}

SpanTotals decode_span_totals(const nlohmann::json& json, record::SpanSites& sites) {
  const auto site_of = [&sites](const nlohmann::json& entry) {
    return sites.intern({entry.at("name"), entry.at("file"), entry.at("line")});
  };
  SpanTotals totals{
      .spans = json.at("spans"),
      .marks = json.at("marks"),
      .troubles = {json.at("missed_for_sites"), json.at("missed_in_handlers"), json.at("waited_ns")}};
  for (const nlohmann::json& sequence : json.at("sequences")) {
    Sequences::Steps steps;
    std::vector<StepTimes> times;
    for (const nlohmann::json& entry : sequence) {
      const auto read = [&entry](const char* key) {
        return analysis::Distribution::from_numbers(entry.at(key));
      };
      steps.push_back({site_of(entry), entry.at("depth"), entry.at("traits")});
      times.push_back({read("total"), read("self"), read("offset")});
    }
    if (!steps.empty()) totals.sequences.absorb(steps, times);
  }
  for (const nlohmann::json& entry : json.at("mismatches"))
    totals.mismatches[{entry.at("kind").get<Mismatch>(), site_of(entry)}] +=
        entry.at("count").get<std::uint64_t>();
  return totals;
}

}  // namespace caseprof::profilers
