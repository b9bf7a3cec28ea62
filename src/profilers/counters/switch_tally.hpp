#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>

#include "record/perf/stream.hpp"
#include "record/window.hpp"

namespace caseprof::profilers {

// Context switches and migrations from the kernel's record of each switch. Its own counters of these stay at
// zero for an ordinary user, and would include a section's round trips to the recorder.
class SwitchTally : private record::perf::Listener {
 public:
  SwitchTally(record::Recording& recording, const record::Window& window);
  SwitchTally(const SwitchTally&) = delete;
  SwitchTally& operator=(const SwitchTally&) = delete;
  ~SwitchTally() override { stream_.remove(*this); }

  // None if records were lost.
  std::optional<std::int64_t> switches() const { return unless_lost(switches_); }
  std::optional<std::int64_t> migrations() const { return unless_lost(migrations_); }

 private:
  void on_record(const record::perf::Record& record) override;
  std::optional<std::int64_t> unless_lost(std::int64_t count) const;

  record::perf::Stream& stream_;
  const record::Window& window_;
  tsl::robin_map<pid_t, int> last_cpu_;
  std::int64_t switches_ = 0;
  std::int64_t migrations_ = 0;
};

}  // namespace caseprof::profilers
