#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "probe/link.hpp"

// Telling and asking the recorder. Async-signal-safe, and errno is left alone.
namespace caseprof::probe {

// Only `drop` is safe in a signal handler, which may have interrupted the event that the recorder waits for.
enum class WhenFull : bool { drop, wait };

// Adds its own lifetime to HeapState::waited_ns, while allocations are being recorded.
class TimedWait {
 public:
  explicit TimedWait(wire::Channel& linked);
  TimedWait(const TimedWait&) = delete;
  TimedWait& operator=(const TimedWait&) = delete;
  ~TimedWait();

 private:
  wire::HeapState& heap_;
  std::int64_t start_ns_;  // zero if they are not
};

// False if there is no room and none will come.
bool wait_for_room(wire::Channel& linked, std::uint64_t end_position, WhenFull when_full);

// Space for one event, which the recorder sees once this is destroyed. Later events wait behind it.
class Event {
 public:
  // `size` is at most EventRing::largest_payload.
  Event(wire::Channel& linked, wire::EventKind kind, std::size_t size, WhenFull when_full) {
    if (is_link_of_parent()) [[unlikely]]
      return;
    wire::EventRing& ring = linked.events;
    const std::uint64_t space = wire::space_for(size);
    position_ = ring.head.load(std::memory_order_relaxed);
    do {
      // Acquire: the recorder has finished with the bytes before the tail.
      const bool fits =
          position_ + space <= ring.tail.load(std::memory_order_acquire) + wire::EventRing::capacity;
      if (!fits && !wait_for_room(linked, position_ + space, when_full)) return;
    } while (!ring.head.compare_exchange_weak(position_, position_ + space, std::memory_order_relaxed));
    // The recorder read these lines last, and the next reservation would wait for them to come back.
    constexpr std::uint64_t lead = 1024;
    for (std::uint64_t ahead = lead; ahead < lead + std::min(space, lead); ahead += wire::cache_line)
      __builtin_prefetch(&ring.header_at(position_ + ahead), 1);
    header_ = &ring.header_at(position_);
    header_->size = static_cast<std::uint32_t>(size);
    header_->kind = kind;
    constexpr std::uint64_t doorbell_interval = wire::EventRing::capacity / 8;
    if (position_ % doorbell_interval + space >= doorbell_interval) ring_doorbell();
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() {
    if (header_ != nullptr) header_->stamp.store(wire::stamp_at(position_), std::memory_order_release);
  }

  explicit operator bool() const { return header_ != nullptr; }
  // Aligned to 16 bytes.
  std::byte* payload() const { return reinterpret_cast<std::byte*>(header_ + 1); }

 private:
  wire::EventHeader* header_ = nullptr;
  std::uint64_t position_ = 0;
};

// One question. Before it answers, the recorder handles the events that are ready in the ring.
class Request {
 public:
  Request(wire::Channel& linked, wire::RequestKind kind);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request();

  // Room for bytes that the caller writes; null if there is none.
  std::byte* add_space(std::size_t size);
  void add_bytes(const void* bytes, std::size_t size);
  template <typename Plain>
  void add(const Plain& value) {
    add_bytes(&value, sizeof value);
  }
  // With its ending zero.
  void add_text(const char* text);
  bool is_too_long() const { return is_too_long_; }

  // Waits for the answer, which lives as long as this does. Its data is null if there will be none.
  // It keeps its CPU for the first `busy_ns`.
  std::span<const std::byte> ask(std::int64_t busy_ns = 0);

 private:
  wire::Channel& channel_;
  std::size_t slot_ = wire::Channel::slot_count;  // that value for none
  bool is_too_long_ = false;
};

}  // namespace caseprof::probe
