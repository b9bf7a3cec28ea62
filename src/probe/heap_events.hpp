#pragma once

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
  std::optional<std::uint32_t> choose(std::uint32_t mode, std::size_t size);

 private:
  std::uint64_t draw_countdown();

  std::uint64_t countdown_ = 0;  // bytes before the next one that is hit
  std::uint32_t mode_ = 0;
  std::uint32_t interval_ = 0;  // zero during the first allocations
  std::uint64_t chosen_ = 0;
  std::uint64_t bytes_seen_ = 0;
  std::uint64_t random_ = 0;
};

void report_allocation(wire::Channel& linked, const void* block, std::size_t size, std::uint32_t interval);
void report_release(wire::Channel& linked, const void* block, wire::Release::Kind kind);

}  // namespace caseprof::probe
