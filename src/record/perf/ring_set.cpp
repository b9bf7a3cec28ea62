#include "record/perf/ring_set.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <set>

#include "os/machine.hpp"

namespace caseprof::record::perf {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;
constexpr std::size_t largest_stack_copy = 65528;
constexpr std::size_t smallest_ring = 32 * kib;
constexpr std::size_t largest_inbox = 256 * mib;

// Room for 50 ms of samples, within bounds per CPU and for the machine.
std::size_t wanted_ring_size(int frequency_hz, std::size_t cpu_count) {
  const std::size_t wanted =
      std::clamp(std::bit_ceil(largest_stack_copy * frequency_hz / 20), 4 * mib, 32 * mib);
  return std::min(wanted, std::bit_floor(256 * mib / cpu_count));
}

std::vector<Ring> open_largest_rings(int frequency_hz, const std::vector<int>& cpus) {
  const std::size_t least = std::max<std::size_t>(smallest_ring, ::getpagesize());
  for (std::size_t size = std::max(least, wanted_ring_size(frequency_hz, cpus.size())); size >= least;
       size /= 2) {
    std::vector<Ring> rings;
    for (const int cpu : cpus) {
      auto ring = Ring::open(cpu, size);
      if (!ring) break;
      rings.push_back(std::move(*ring));
    }
    if (rings.size() == cpus.size()) return rings;
  }
  rlimit lock_limit{};
  ::getrlimit(RLIMIT_MEMLOCK, &lock_limit);
  throw os::Error(fmt::format(
      "cannot map the sample buffers: {} KiB are needed, `ulimit -l` is {} KiB, and this user's other "
      "profilers hold "
      "the {} KiB per CPU of kernel.perf_event_mlock_kb. Wait for those to end, or raise `ulimit -l`.",
      cpus.size() * (least + ::getpagesize()) / kib, lock_limit.rlim_cur / kib,
      os::read_sysctl("kernel/perf_event_mlock_kb").value_or(0)));
}

}  // namespace

RingSet::RingSet(int frequency_hz, const std::vector<int>& cpus)
    : rings_(open_largest_rings(frequency_hz, cpus)),
      abilities_(probe_abilities()),
      drainer_([this] { drain_until_closed(); }) {}

RingSet::~RingSet() { closed_.set(); }

std::uint32_t RingSet::stack_copy_bytes() const {
  const std::size_t size = rings_.front().size();
  return static_cast<std::uint32_t>(std::clamp(size / 16, std::min(size / 4, 16 * kib), largest_stack_copy));
}

std::uint64_t RingSet::route(const os::Descriptor& event, const Ring& ring, Inbox& inbox) {
  const std::lock_guard lock(mutex_);
  std::uint64_t id = 0;
  if (::ioctl(event.get(), PERF_EVENT_IOC_ID, &id) != 0 ||
      ::ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.descriptor()) != 0) {
    throw os::system_error("cannot direct a perf event to its buffer");
  }
  inboxes_[id] = &inbox;
  return id;
}

void RingSet::unroute(std::uint64_t event_id) {
  const std::lock_guard lock(mutex_);
  inboxes_.erase(event_id);
}

void RingSet::collect(Inbox& inbox, std::vector<Record>& records) {
  const std::lock_guard lock(mutex_);
  drain();
  std::ranges::move(inbox.records, std::back_inserter(records));
  inbox.records.clear();
  inbox.bytes = 0;
}

bool RingSet::may_have_overflowed() {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(rings_, &Ring::has_been_crowded);
}

void RingSet::drain() {
  for (Ring& ring : rings_) ring.drain([this](Record record) { deliver(std::move(record)); });
}

void RingSet::deliver(Record record) {
  if (record.type == PERF_RECORD_LOST) {
    // It comes with the next record that fits, so it does not say whose records were lost.
    std::set<Inbox*> told;
    for (const auto& [id, inbox] : inboxes_) {
      if (told.insert(inbox).second) inbox->records.push_back(record);
    }
    return;
  }
  const auto route = inboxes_.find(record.event_id);
  if (route == inboxes_.end()) return;
  Inbox& inbox = *route->second;
  if (record.type == PERF_RECORD_SAMPLE && inbox.bytes > largest_inbox) {
    record.type = dropped_sample;
    record.body = std::vector<std::byte>();
  }
  inbox.bytes += record.body.size();
  inbox.records.push_back(std::move(record));
}

void RingSet::drain_until_closed() {
  std::vector<pollfd> waited{{closed_.descriptor(), POLLIN, 0}};
  for (const Ring& ring : rings_) waited.push_back({ring.descriptor(), POLLIN, 0});
  while (waited.front().revents == 0) {
    ::poll(waited.data(), waited.size(), -1);
    const std::lock_guard lock(mutex_);
    drain();
  }
}

}  // namespace caseprof::record::perf
