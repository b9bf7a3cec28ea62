#pragma once

// What a function's machine code tells about its frame and its calls. It is searched for byte patterns, not
// decoded; a chance match makes an answer vaguer, or one that the stack then contradicts.

#include <cstdint>
#include <optional>
#include <span>

#include "unwind/byte_reader.hpp"
#include "unwind/process_text.hpp"

namespace caseprof::unwind {

// How a function with a frame pointer moves the stack pointer, apart from saving registers.
struct FrameShape {
  std::uint64_t local_bytes = 0;
  std::uint64_t argument_bytes = 0;  // pushed for the call in question
  bool is_realigned = false;
  bool is_dynamic = false;  // alloca, or an array of variable length
};

// For the call that returns to `return_offset`. Nothing if the code sets up no frame pointer before it.
std::optional<FrameShape> shape_of(Bytes function, std::size_t return_offset);

// Whether the call before a return address led to a given function.
enum class CallMatch : std::uint8_t { no, possibly, yes };

// Sees through the PLT and one tail call.
CallMatch match_call(const ProcessText& text, std::uint64_t return_address, std::uint64_t callee);

}  // namespace caseprof::unwind
