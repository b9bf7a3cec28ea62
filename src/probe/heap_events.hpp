#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "wire/channel.hpp"

// Choosing the allocations to record, and telling the recorder. errno is left alone.
namespace caseprof::probe {

// One thread's choice. Every byte has the same chance of being hit, whatever the pattern of sizes, and that
// chance depends only on the past, so weighted samples are unbiased.
class HeapSampler {
 public:
  // The common case: true if the allocation is not recorded. False leaves it to `choose`.
  bool passes_over(std::uint32_t mode, std::size_t size) {
    if (mode != mode_ || size >= countdown_) return false;
    countdown_ -= size + 1;
    return true;
  }

  // The wire::Allocation::interval of an allocation to record, or nothing.
  std::optional<std::uint32_t> choose(std::uint32_t mode, std::size_t size) {
    if ((mode & wire::HeapState::exact_bit) != 0) return wire::Allocation::exact;
    if (passes_over(mode, size)) return std::nullopt;
    return sample(mode, size);
  }

 private:
  std::uint32_t sample(std::uint32_t mode, std::size_t size);
  std::uint64_t draw_countdown();

  std::uint64_t countdown_ = 0;  // bytes before the next one that is hit
  std::uint32_t mode_ = 0;
  std::uint32_t interval_ = 0;  // zero during the first allocations
  std::uint64_t chosen_ = 0;
  std::uint64_t bytes_seen_ = 0;
  std::uint64_t random_ = 0;
};

// A sampled block stays in the filter until the recorder has read of its release. Meanwhile the allocator
// hands its address out again and again, and none of those blocks needs reporting.
class ReportedReleases {
 public:
  bool has(const void* block) const {
    return slots_[place_of(block)].load(std::memory_order_relaxed) == block;
  }
  void add(const void* block) { slots_[place_of(block)].store(block, std::memory_order_relaxed); }
  void forget(const void* block) {
    if (has(block)) slots_[place_of(block)].store(nullptr, std::memory_order_relaxed);
  }

 private:
  static constexpr int place_bits = 11;
  // By the whole address, since the arenas of threads that do the same work differ only in its high bits.
  static std::size_t place_of(const void* block) {
    return reinterpret_cast<std::uintptr_t>(block) * 0x9e37'79b9'7f4a'7c15 >> (64 - place_bits);
  }

  std::atomic<const void*> slots_[1U << place_bits]{};
};
inline constinit ReportedReleases reported_releases;

// The registers are the caller's, which spares the walk a frame.
void report_allocation(wire::Channel& linked, const void* block, std::size_t size, std::uint32_t interval,
                       const wire::Registers& registers);
void report_release(wire::Channel& linked, const void* block, wire::Release::Kind kind);

}  // namespace caseprof::probe
