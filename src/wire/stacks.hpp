#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "arch/arch.hpp"

namespace caseprof::wire {

// The way from a frame to its caller, whose stack pointer is a register plus `offset`.
struct alignas(8) FrameRule {
  enum Kind : std::uint32_t { too_rich, root, from_stack_pointer, from_frame_pointer };
  static constexpr std::int32_t largest_offset = (1 << 30) - 1;

  Kind kind : 2;
  std::uint32_t offset : 30;
  // From the caller's stack pointer.
  std::int16_t saved_return_address;
  std::int16_t saved_frame_pointer;  // zero if the register is unchanged
};

// A return address that the recorder has looked at. Only the recorder writes: the rule, then with release the
// address.
struct Site {
  static constexpr std::uint64_t vacant = 0;
  static constexpr std::uint64_t unloaded = 1;

  std::atomic<std::uint64_t> return_address;
  std::atomic<FrameRule> rule;
};

// An index into StackState::sites.
using SiteId = std::uint32_t;

struct StackState {
  static constexpr int site_bits = 18;
  static constexpr SiteId site_count = 1U << site_bits;
  static constexpr SiteId longest_search = 32;

  // The place of a site after `step` collisions. The first are close together, since each page that is
  // touched costs both processes a fault, and most programs have few sites.
  static SiteId place_of(std::uint64_t return_address, SiteId step) {
    constexpr SiteId close_steps = 4;
    constexpr SiteId close_places = 8192;
    const auto hash = static_cast<SiteId>(return_address * 0x9e37'79b9'7f4a'7c15 >> (64 - site_bits));
    return (hash + step) & ((step < close_steps ? close_places : site_count) - 1);
  }

  std::atomic<std::uint32_t> knows_code;  // set by the recorder before it first reads the process's mappings
  std::atomic<std::uint32_t> unloads;     // calls of dlclose under way
  alignas(64) Site sites[site_count];
};

using Registers = arch::RegisterValues;

// Followed by `size` bytes of stack, from `start` upward.
struct StackCopy {
  static constexpr std::size_t largest = std::size_t{64} << 10;

  Registers registers;
  std::uint64_t start;
  std::uint64_t size;
};

// Begins the stack of an event. Followed by a StackCopy, or by site ids from the leaf on.
// `with_python` is followed by a PythonStack, and then by one of the other forms.
enum class StackForm : std::uint32_t { whole_sites, truncated_sites, copy, with_python };

// RequestKind::find_rule. Followed by a StackCopy, from which the recorder also learns the sites to come.
struct FindRule {
  std::uint64_t return_address;
};

}  // namespace caseprof::wire
