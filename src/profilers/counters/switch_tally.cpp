#include "profilers/counters/switch_tally.hpp"

#include "record/perf/event.hpp"

namespace caseprof::profilers {

SwitchTally::SwitchTally(record::Recording& recording, const record::Window& window)
    : stream_(recording.source<record::perf::Stream>()), window_(window) {
  perf_event_attr attributes = record::perf::event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attributes.context_switch = attributes.task = 1;
  stream_.add(*this, attributes);
}

void SwitchTally::on_record(const record::perf::Record& record) {
  if (record.type == PERF_RECORD_EXIT) last_cpu_.erase(record.tid);
  if (record.type != PERF_RECORD_SWITCH) return;
  const int last_cpu = std::exchange(last_cpu_.try_emplace(record.tid, record.cpu).first.value(), record.cpu);
  if (!window_.contains(record.pid, record.tid, record.time_ns)) return;
  if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) ++switches_;
  if (last_cpu != record.cpu) ++migrations_;
}

std::optional<std::int64_t> SwitchTally::unless_lost(std::int64_t count) const {
  return stream_.lost_records(*this) == 0 ? std::optional(count) : std::nullopt;
}

}  // namespace caseprof::profilers
