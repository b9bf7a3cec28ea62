#include "profilers/ftrace/event_tally.hpp"

#include <algorithm>
#include <bit>

namespace caseprof::profilers {
namespace {

using Cell = formats::Table::Cell;

Cell number_cell(std::int64_t number) { return static_cast<double>(number); }

// The order of names stays among equals, and what could not be measured comes last.
void sort_rows_down(formats::Table& table, std::size_t column) {
  std::ranges::stable_sort(table.rows, std::greater(), [column](const std::vector<Cell>& row) {
    const double* number = std::get_if<double>(&row[column]);
    return number != nullptr ? *number : -1;
  });
}

}  // namespace

void EventTally::Times::add(std::int64_t time_ns) {
  constexpr int kept_bits = 8;
  const int cut =
      std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(time_ns))) - kept_bits, 0);
  ++rounded[time_ns >> cut << cut];
  ++count;
  total_ns += time_ns;
  longest_ns = std::max(longest_ns, time_ns);
}

void EventTally::Times::add(const Times& other) {
  for (const auto& [time_ns, times] : other.rounded) rounded[time_ns] += times;
  count += other.count;
  total_ns += other.total_ns;
  longest_ns = std::max(longest_ns, other.longest_ns);
}

double EventTally::Times::percentile(int percent) const {
  std::int64_t seen = 0;
  for (const auto& [time_ns, times] : std::map<std::int64_t, std::int64_t>(rounded.begin(), rounded.end())) {
    seen += times;
    if (seen < count && seen * 100 >= count * percent) return static_cast<double>(time_ns);
    if (seen == count && times > 1) return static_cast<double>(time_ns);
  }
  return static_cast<double>(longest_ns);
}

EventTally::EventTally(const std::map<record::trace::EventId, record::trace::Tracepoint>& tracepoints) {
  for (const auto& [id, tracepoint] : tracepoints) {
    const auto& [event, filter] = tracepoint;
    Kind& kind = kinds_[event.text() + (filter.empty() ? "" : " if " + filter)] = {tracepoint};
    kind_of_id_.resize(id + 1);
    kind_of_id_[id] = &kind;
    if (event.system != "syscalls") continue;
    const bool is_entry = event.name.starts_with("sys_enter_");
    kind.call = &calls_[event.name.substr(std::strlen(is_entry ? "sys_enter_" : "sys_exit_"))];
    (is_entry ? kind.call->entry : kind.call->exit) = &kind.tracepoint;
    if (!is_entry && result_.size == 0) result_ = field_of(event, "ret");
  }
  for (auto& [name, call] : calls_) {
    // With a filter on each, an entry and the next exit need not be of the same call.
    const bool is_ambiguous = call.entry != nullptr && call.exit != nullptr && !call.entry->filter.empty() &&
                              !call.exit->filter.empty();
    if (call.exit != nullptr && !is_ambiguous) call.errors = 0;
  }
}

void EventTally::add(const record::trace::Event& event) {
  Kind& kind = *kind_of_id_[event.id];
  ++kind.count;
  if (kind.call == nullptr) return;
  if (kind.call->entry != &kind.tracepoint) return add_exit(*kind.call, event);
  ++kind.call->calls;
  if (kind.call->errors) entries_[event.thread] = {kind.call, event.time_ns};
}

void EventTally::add_exit(SystemCall& call, const record::trace::Event& event) {
  if (!call.errors) return;
  if (call.entry == nullptr) {
    ++call.calls;
  } else {
    const auto found = entries_.find(event.thread);
    if (found == entries_.end()) return;
    const Entry entry = found->second;
    entries_.erase(found);
    if (entry.call != &call || entry.time_ns < complete_since_ns_) return;
    call.times.add(event.time_ns - entry.time_ns);
  }
  // The codes from 512 on never reach a program: they make the kernel start the call again.
  constexpr std::int64_t first_restart_code = 512;
  const auto result = static_cast<std::int64_t>(result_.number(event.bytes));
  if (result < 0 && result > -first_restart_code) ++*call.errors;
}

void EventTally::absorb(const EventTally& other) {
  for (const auto& [name, kind] : other.kinds_)
    kinds_.try_emplace(name, Kind{kind.tracepoint}).first->second.count += kind.count;
  for (const auto& [name, added] : other.calls_) {
    SystemCall& call = calls_[name];
    call.calls += added.calls;
    if (added.errors) call.errors = call.errors.value_or(0) + *added.errors;
    call.times.add(added.times);
  }
}

std::int64_t EventTally::total() const {
  std::int64_t sum = 0;
  for (const auto& [name, kind] : kinds_) sum += kind.count;
  return sum;
}

std::vector<record::trace::EventName> EventTally::events_seen() const {
  std::vector<record::trace::EventName> events;
  for (const auto& [name, kind] : kinds_) {
    const bool is_repeat = !events.empty() && events.back().text() == kind.tracepoint.event.text();
    if (kind.count > 0 && !is_repeat) events.push_back(kind.tracepoint.event);
  }
  return events;
}

formats::Table EventTally::event_table() const {
  formats::Table table{"Events", {{"event", ""}, {"count", "count"}}};
  for (const auto& [name, kind] : kinds_) {
    if (kind.count > 0) table.rows.push_back({name, number_cell(kind.count)});
  }
  sort_rows_down(table, 1);
  return table;
}

formats::Table EventTally::system_call_table() const {
  const std::string time = "nanoseconds";
  formats::Table table{"System calls",
                       {{"call", ""},
                        {"calls", "count"},
                        {"errors", "count"},
                        {"total", time},
                        {"p50", time},
                        {"p99", time},
                        {"max", time}}};
  for (const auto& [name, call] : calls_) {
    if (call.calls == 0) continue;
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {name, number_cell(call.calls), call.errors ? number_cell(*call.errors) : Cell()};
    if (const Times& times = call.times; times.count > 0) {
      row.insert(row.end(), {number_cell(times.total_ns), times.percentile(50), times.percentile(99),
                             number_cell(times.longest_ns)});
    }
    row.resize(table.columns.size());
  }
  sort_rows_down(table, 1);
  sort_rows_down(table, 3);
  return table;
}

}  // namespace caseprof::profilers
