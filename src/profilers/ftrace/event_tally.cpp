#include "profilers/ftrace/event_tally.hpp"

#include <algorithm>

namespace caseprof::profilers {

EventTally::EventTally(const std::map<record::trace::EventId, record::trace::Tracepoint>& tracepoints,
                       TraceTotals& totals) {
  for (const auto& [id, tracepoint] : tracepoints) {
    const auto& [event, filter] = tracepoint;
    const std::string name = event.text() + (filter.empty() ? "" : " if " + filter);
    Kind& kind = kinds_[name] = {tracepoint, &totals.events[name]};
    kind_of_id_.resize(id + 1);
    kind_of_id_[id] = &kind;
    if (event.system != "syscalls") continue;
    const bool is_entry = event.name.starts_with("sys_enter_");
    kind.call = &calls_[event.name.substr(std::strlen(is_entry ? "sys_enter_" : "sys_exit_"))];
    (is_entry ? kind.call->entry : kind.call->exit) = &kind.tracepoint;
    if (!is_entry && result_.size == 0) result_ = field_of(event, "ret");
  }
  for (auto& [name, call] : calls_) {
    call.totals = &totals.calls[name];
    // With a filter on each, an entry and the next exit need not be of the same call.
    const bool is_ambiguous = call.entry != nullptr && call.exit != nullptr && !call.entry->filter.empty() &&
                              !call.exit->filter.empty();
    if (call.exit != nullptr && !is_ambiguous) call.totals->errors = 0;
  }
}

void EventTally::add(const record::trace::Event& event) {
  Kind& kind = *kind_of_id_[event.id];
  ++*kind.count;
  if (kind.call == nullptr) return;
  if (kind.call->entry != &kind.tracepoint) return add_exit(*kind.call, event);
  ++kind.call->totals->calls;
  if (kind.call->totals->errors) entries_[event.thread] = {kind.call, event.time_ns};
}

void EventTally::add_exit(SystemCall& call, const record::trace::Event& event) {
  if (!call.totals->errors) return;
  if (call.entry == nullptr) {
    ++call.totals->calls;
  } else {
    const auto found = entries_.find(event.thread);
    if (found == entries_.end()) return;
    const Entry entry = found->second;
    entries_.erase(found);
    if (entry.call != &call || entry.time_ns < complete_since_ns_) return;
    call.totals->times.add(std::max<std::int64_t>(event.time_ns - entry.time_ns, 0));
  }
  // The codes from 512 on never reach a program: they make the kernel start the call again.
  constexpr std::int64_t first_restart_code = 512;
  const auto result = static_cast<std::int64_t>(result_.number(event.bytes));
  if (result < 0 && result > -first_restart_code) ++*call.totals->errors;
}

std::map<std::string, record::trace::EventName> EventTally::events_seen() const {
  std::map<std::string, record::trace::EventName> events;
  for (const auto& [name, kind] : kinds_) {
    if (*kind.count > 0) events.emplace(kind.tracepoint.event.text(), kind.tracepoint.event);
  }
  return events;
}

}  // namespace caseprof::profilers
