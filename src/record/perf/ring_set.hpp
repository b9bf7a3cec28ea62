#pragma once

#include <cstdint>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "os/latch.hpp"
#include "record/perf/event.hpp"
#include "record/perf/ring.hpp"

namespace caseprof::record::perf {

// The records that wait for one recording. Only the RingSet touches it.
struct Inbox {
  std::vector<Record> records;
  std::size_t bytes = 0;
};

// One ring per CPU for the whole run, shared by all cases so that they fit the lock limit whatever --jobs is.
// A thread that does nothing else empties them, so slow work in a recording loses no samples.
class RingSet {
 public:
  RingSet(int frequency_hz, const std::vector<int>& cpus);
  ~RingSet();

  const Abilities& abilities() const { return abilities_; }
  const std::vector<Ring>& rings() const { return rings_; }
  // How much of the stack a sample may copy, so that a ring still holds several.
  std::uint32_t stack_copy_bytes() const;

  // Sends the records of an event opened on `ring`'s CPU to `inbox`, and returns the event's id.
  std::uint64_t route(const os::Descriptor& event, const Ring& ring, Inbox& inbox);
  void unroute(std::uint64_t event_id);
  // Moves every record committed before this call from the inbox to the end of `records`.
  void collect(Inbox& inbox, std::vector<Record>& records);
  bool may_have_overflowed();

 private:
  void drain();
  void deliver(Record record);
  void drain_until_closed();

  std::vector<Ring> rings_;
  Abilities abilities_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Inbox*> inboxes_;
  os::Latch closed_;
  std::jthread drainer_;
};

// The type of a record made in place of a sample for which the inbox had no room.
inline constexpr std::uint32_t dropped_sample = PERF_RECORD_MAX + 1000;

}  // namespace caseprof::record::perf
