#include "record/probe/probed_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <csignal>

#include "os/clock.hpp"
#include "os/proc.hpp"
#include "os/users.hpp"

namespace caseprof::record {

std::optional<std::string> Payload::take_text() {
  const auto end = std::ranges::find(rest_, std::byte{0});
  if (end == rest_.end()) return std::nullopt;
  std::string text(reinterpret_cast<const char*>(rest_.data()), end - rest_.begin());
  rest_ = rest_.subspan(text.size() + 1);
  return text;
}

ProbedProcess::ProbedProcess(Recording& recording, pid_t pid)
    : recording_(recording),
      pid_(pid),
      name_(os::thread_name(pid, pid)),
      user_(os::user_of_process(pid).value_or(os::User{os::anybody}).id) {
  // Opened anew, so that its lock is its own and lasts as long as the probe's mapping.
  const std::string path = "/proc/self/fd/" + std::to_string(memory_.descriptor.get());
  lent_ = os::Descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!lent_ || ::flock(lent_.get(), LOCK_EX | LOCK_NB) != 0)
    throw os::system_error("cannot lend the shared memory");
}

ProbedProcess::~ProbedProcess() {
  channel().closed.store(1);
  wake_all(channel().events.wants_room);
}

void ProbedProcess::open_calls() {
  if (!calls_) calls_ = memory_.extend(offsetof(wire::SharedFile, spans));
  if (!calls_) channel().calls.lacks_memory.store(1);
}

void ProbedProcess::open_spans() {
  if (!spans_) spans_ = memory_.extend(sizeof(wire::SharedFile));
  if (!spans_) channel().spans.lacks_memory.store(1);
}

std::string ProbedProcess::memory_report(std::string_view events) const {
  return fmt::format(
      "{} had no room for the memory that it shares with caseprof, so its {} are missing. Allow {} MiB more "
      "under `ulimit -v` and `ulimit -f`.",
      name_, events, (sizeof(wire::SharedFile) >> 20) + 1);
}

profile::ThreadId ProbedProcess::thread(pid_t tid) {
  const auto [entry, added] = threads_.try_emplace(tid);
  if (added) {
    const std::string thread_name = os::thread_name(pid_, tid);
    entry.value() =
        recording_.threads().intern({pid_, tid, name_, thread_name.empty() ? name_ : thread_name});
  }
  return entry->second;
}

std::string ProbedProcess::damage_report() const {
  return fmt::format(
      "{} wrote over the memory that it shares with caseprof, so what it did from then on is missing. Look "
      "for a "
      "stray pointer, or a signal handler that jumps out of malloc.",
      name_);
}

bool ProbedProcess::has_gone() const {
  // A child forked while the probe joined may hold the descriptor for longer.
  return ::flock(memory_.descriptor.get(), LOCK_EX | LOCK_NB) == 0 ||
         (::kill(pid_, 0) != 0 && errno == ESRCH);
}

bool ProbedProcess::read_events(const OnEvent& on_event) {
  wire::EventRing& ring = channel().events;
  const std::uint64_t head = ring.head.load(std::memory_order_relaxed);
  if (head - tail_ > wire::EventRing::capacity || channel().closed.load() != 0) mark_damaged();
  while (tail_ < head && !is_damaged_) {
    // The lines are in the cache of the writer, and those that it still fills must stay there.
    constexpr std::uint64_t lead = 1024;
    if (head - tail_ > 2 * lead) {
      __builtin_prefetch(&ring.header_at(tail_ + lead));
      __builtin_prefetch(&ring.header_at(tail_ + lead + wire::cache_line));
    }
    const wire::EventHeader& header = ring.header_at(tail_);
    if (header.stamp.load(std::memory_order_acquire) != wire::stamp_at(tail_)) break;
    const std::uint32_t size = *static_cast<const volatile std::uint32_t*>(&header.size);
    const wire::EventKind kind = *static_cast<const volatile wire::EventKind*>(&header.kind);
    if (size > wire::EventRing::largest_payload || kind >= wire::EventKind::kind_count) {
      mark_damaged();
      break;
    }
    on_event(kind, Payload({reinterpret_cast<const std::byte*>(&header + 1), size}));
    tail_ += wire::space_for(size);
  }
  // Once the probe sees this tail it may overwrite the bytes just read.
  ring.tail.store(tail_);
  const bool writer_waits = ring.wants_room.exchange(0) != 0;
  if (writer_waits) wake_all(ring.wants_room);
  if (is_stuck(writer_waits)) mark_damaged();
  return tail_ >= head || is_damaged_;
}

// Behind an event whose stamp was overwritten the ring fills up, and the program would wait for ever.
bool ProbedProcess::is_stuck(bool writer_waits) {
  if (std::exchange(stuck_at_, tail_) != tail_) stuck_since_ns_.reset();
  if (!writer_waits) return false;
  if (!stuck_since_ns_) stuck_since_ns_ = os::now_ns();
  constexpr std::int64_t patience_ns = 10 * os::ns_per_second;
  return os::now_ns() - *stuck_since_ns_ > patience_ns;
}

void ProbedProcess::read_last_events(const OnEvent& on_event) {
  const std::uint64_t end = tail_ + wire::EventRing::capacity;
  while (!read_events(on_event) && tail_ < end) tail_ += sizeof(wire::EventHeader);
}

void ProbedProcess::answer_requests(const std::function<std::string(ProbeRequest)>& answer) {
  for (std::size_t index = 0; index < wire::Channel::slot_count && !is_damaged_; ++index) {
    std::atomic<std::uint32_t>& state = channel().slot_states[index];
    if (state.load() > wire::RequestSlot::answered) return mark_damaged();
    if (state.load() != wire::RequestSlot::asked) continue;
    wire::RequestSlot& slot = channel().slots[index];
    const std::size_t size = *static_cast<const volatile std::uint32_t*>(&slot.size);
    const wire::RequestKind kind = *static_cast<const volatile wire::RequestKind*>(&slot.kind);
    if (size > wire::RequestSlot::capacity || kind >= wire::RequestKind::kind_count) return mark_damaged();
    const std::string reply = answer({kind, slot.tid, Payload({slot.bytes, size})});
    const std::size_t reply_size = std::min(reply.size(), wire::RequestSlot::capacity);
    std::memcpy(slot.bytes, reply.data(), reply_size);
    slot.size = static_cast<std::uint32_t>(reply_size);
    state.store(wire::RequestSlot::answered);
    wake_all(state);
  }
}

}  // namespace caseprof::record
