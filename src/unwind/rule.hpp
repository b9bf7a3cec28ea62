#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "unwind/cfi.hpp"
#include "unwind/registers.hpp"

namespace caseprof::unwind {

// How to get from a frame at one address to its caller.
struct Rule {
  enum class Kind : std::uint8_t {
    none,          // no unwind information
    offsets,       // the CFA is a register plus an offset, and what was saved is at offsets from it
    general,       // anything else: see `row`
    root,          // there is no caller
    entry_code,    // no information, but a call from here is the outermost, as near the entry point
    clone_return,  // the root in a new thread, `offsets` in the one that made it
  };

  struct Saved {
    Register name;
    std::int16_t offset;  // from the CFA
  };

  Kind kind = Kind::none;
  // A function starts at the next byte, and no call instruction is known to end here.
  bool precedes_function = false;
  Register cfa_register = stack_pointer;
  std::uint8_t saved_count = 0;
  std::int32_t cfa_offset = -return_address_offset;
  std::int16_t return_offset = return_address_offset;
  std::array<Saved, callee_saved_count> saved{};
  std::unique_ptr<const FrameRow> row;
};

}  // namespace caseprof::unwind
