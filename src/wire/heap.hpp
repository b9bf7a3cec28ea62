#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace caseprof::wire {

// How much of a process's allocation passes through the probe's hooks.
enum class HeapSight : std::uint32_t { whole, own_operator_new, own_malloc, malloc_ahead, sanitizer };

// Counts, per group of addresses, the blocks whose release the recorder wants to hear of. The probe adds a
// block before it hands it to the program. A full counter stays full, which only costs needless events.
class BlockFilter {
 public:
  bool may_hold(std::uint64_t address) const {
    return counts_[group_of(address)].load(std::memory_order_relaxed) != 0;
  }
  void add(std::uint64_t address) { change(address, 1); }
  // False if the block was not there.
  bool remove(std::uint64_t address) { return change(address, -1); }

 private:
  static constexpr int group_bits = 18;
  static constexpr std::uint8_t full = 255;

  // Neighbouring blocks share a cache line, and blocks aligned to pages still spread.
  static std::size_t group_of(std::uint64_t address) {
    return (address >> 6 ^ address >> (6 + group_bits)) % (1U << group_bits);
  }

  bool change(std::uint64_t address, int step) {
    std::atomic<std::uint8_t>& count = counts_[group_of(address)];
    for (std::uint8_t seen = count.load(std::memory_order_relaxed); seen != full;) {
      if (seen + step < 0) return false;
      if (count.compare_exchange_weak(seen, static_cast<std::uint8_t>(seen + step))) break;
    }
    return true;
  }

  std::atomic<std::uint8_t> counts_[1U << group_bits];
};

struct HeapState {
  // Exact blocks bypass the filter, whose cache lines would go back and forth between the two processes.
  static constexpr std::uint32_t exact_bit = 1;
  static constexpr std::uint32_t every_release_bit = 2;
  static constexpr std::uint32_t start_step = 4;

  // Zero while the hooks are off. With each new value, threads begin their sampling afresh.
  std::atomic<std::uint32_t> mode;
  std::atomic<HeapSight> sight;
  // How long all threads have waited for the recorder, for unwind rules and for room in the ring.
  alignas(64) std::atomic<std::uint64_t> waited_ns;
  alignas(64) BlockFilter watched;
};

// After each start, so many allocations of each thread are all recorded.
inline constexpr std::uint32_t first_exact_allocations = 1000;
inline constexpr std::uint32_t longest_heap_interval = 64 << 10;

// Followed by its stack. It had a chance of 1 - exp(-(size + 1) / interval) of being recorded; the extra byte
// gives empty blocks theirs.
struct Allocation {
  // In place of an interval, for one that was certain to be recorded.
  static constexpr std::uint32_t exact = 0;  // and is not in the filter
  static constexpr std::uint32_t among_first = 1;

  std::uint64_t address;
  std::uint64_t size;
  std::int64_t time_ns;
  std::int32_t tid;
  std::uint32_t interval;
};

// Sent before the allocator can reuse the block.
struct Release {
  enum Kind : std::uint32_t { freed, resizing, resize_failed };  // the last undoes the thread's `resizing`

  std::uint64_t address;
  std::int32_t tid;
  Kind kind;
};

}  // namespace caseprof::wire
