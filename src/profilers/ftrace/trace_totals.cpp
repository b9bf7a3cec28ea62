#include "profilers/ftrace/trace_totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "os/files.hpp"
#include "text/quantity.hpp"

namespace caseprof::profilers {
namespace {

using Cell = text::Table::Cell;

constexpr std::size_t most_trace_rows = 30;  // in case.json; the text file has them all

Cell number_cell(auto number) { return static_cast<double>(number); }

// The order of names stays among equals, and what could not be measured comes last.
void sort_rows_down(text::Table& table, std::size_t column) {
  std::ranges::stable_sort(table.rows, std::greater(), [column](const std::vector<Cell>& row) {
    const double* number = std::get_if<double>(&row[column]);
    return number != nullptr ? *number : -1;
  });
}

text::Table event_table(const TraceTotals& totals) {
  text::Table table{"Events", {{"event", ""}, {"count", "count"}}};
  for (const auto& [name, count] : totals.events) {
    if (count > 0) table.rows.push_back({name, number_cell(count)});
  }
  sort_rows_down(table, 1);
  return table;
}

text::Table system_call_table(const TraceTotals& totals) {
  const std::string time = "nanoseconds";
  text::Table table{"System calls",
                    {{"call", ""},
                     {"calls", "count"},
                     {"errors", "count"},
                     {"total", time},
                     {"p50", time},
                     {"p99", time},
                     {"max", time}}};
  for (const auto& [name, call] : totals.calls) {
    if (call.calls == 0) continue;
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {name, number_cell(call.calls), call.errors ? number_cell(*call.errors) : Cell()};
    if (const analysis::Distribution& times = call.times; times.count() > 0) {
      row.insert(row.end(), {number_cell(times.sum()), number_cell(times.percentile(50)),
                             number_cell(times.percentile(99)), number_cell(times.max())});
    }
    row.resize(table.columns.size());
  }
  sort_rows_down(table, 1);
  sort_rows_down(table, 3);
  return table;
}

text::Table first_rows_of(text::Table table) {
  if (table.rows.size() <= most_trace_rows) return table;
  table.title += fmt::format(" (the first {} of {})", most_trace_rows, table.rows.size());
  table.rows.resize(most_trace_rows);
  return table;
}

// Other events, and the time in a call, follow the machine's load as much as the code.
std::vector<results::Figure> trace_figures(const TraceTotals& totals) {
  using profile::Growth;
  std::vector<results::Figure> figures{
      {"events", "count", totals.event_count(), {.growth = Growth::shown}},
      {"dropped events", "count", totals.dropped_events, {.growth = Growth::ignored}}};
  if (totals.calls.empty()) return figures;
  std::int64_t calls = 0;
  std::int64_t time_ns = 0;
  for (const auto& [name, call] : totals.calls) {
    calls += call.calls;
    time_ns += static_cast<std::int64_t>(call.times.sum());
  }
  figures.push_back({"system calls",
                     "count",
                     calls,
                     {.growth = totals.is_machine_wide ? Growth::shown : Growth::regression}});
  if (time_ns > 0) figures.push_back({"system call time", "nanoseconds", time_ns, {.growth = Growth::shown}});
  return figures;
}

}  // namespace

void TraceTotals::absorb(const TraceTotals& other) {
  for (const auto& [name, count] : other.events) events[name] += count;
  for (const auto& [name, added] : other.calls) {
    SystemCall& call = calls[name];
    call.calls += added.calls;
    if (added.errors) call.errors = call.errors.value_or(0) + *added.errors;
    call.times.absorb(added.times);
  }
  dropped_events += other.dropped_events;
  is_machine_wide |= other.is_machine_wide;
}

std::int64_t TraceTotals::event_count() const {
  std::int64_t sum = 0;
  for (const auto& [name, count] : events) sum += count;
  return sum;
}

nlohmann::json encode_trace_totals(const TraceTotals& totals) {
  nlohmann::json json{{"events", totals.events},
                      {"calls", nlohmann::json::object()},
                      {"dropped", totals.dropped_events},
                      {"machine_wide", totals.is_machine_wide}};
  for (const auto& [name, call] : totals.calls) {
    nlohmann::json& entry = json["calls"][name];
    entry["calls"] = call.calls;
    entry["times"] = call.times.to_numbers();
    if (call.errors) entry["errors"] = *call.errors;
  }
  return json;
}

TraceTotals decode_trace_totals(const nlohmann::json& json) {
  TraceTotals totals{.dropped_events = json.at("dropped"), .is_machine_wide = json.at("machine_wide")};
  json.at("events").get_to(totals.events);
  for (const auto& [name, entry] : json.at("calls").get_ref<const nlohmann::json::object_t&>()) {
    TraceTotals::SystemCall& call = totals.calls[name];
    call.calls = entry.at("calls");
    call.times = analysis::Distribution::from_numbers(entry.at("times"));
    if (entry.contains("errors")) call.errors = entry.at("errors").get<std::int64_t>();
  }
  return totals;
}

void write_trace_tables(const std::filesystem::path& case_folder, const TraceTotals& totals,
                        results::ProfileSummary& summary) {
  summary.figures = trace_figures(totals);
  summary.headline =
      text::counted(totals.event_count(), "event") + (totals.is_machine_wide ? " of the whole machine" : "");
  if (totals.dropped_events > 0)
    summary.headline +=
        ", " + text::format_quantity(static_cast<double>(totals.dropped_events), "count") + " dropped";

  std::string text = summary.headline + "\n";
  for (const std::string& warning : sentences_of(summary.notices)) text += warning + "\n";
  for (const text::Table& table : {system_call_table(totals), event_table(totals)}) {
    if (table.rows.empty()) continue;
    text += "\n" + text::table_text(table);
    summary.tables.push_back(first_rows_of(table));
  }
  os::write_file(case_folder / summary.files.emplace_back("ftrace.txt"), text);
}

}  // namespace caseprof::profilers
