#pragma once

// What a function's machine code tells about its frame and its calls. It is searched for byte patterns, not
// decoded; a chance match makes an answer vaguer, or one that the stack then contradicts.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "unwind/byte_reader.hpp"
#include "unwind/unwind.hpp"

namespace caseprof::unwind {

// Fills the start of `bytes` from a process's memory, and returns how many it could.
using MemoryReader = std::function<std::size_t(std::uint64_t address, std::span<std::byte> bytes)>;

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

class ProcessText {
 public:
  struct Function {
    std::uint64_t start = 0;
    std::vector<std::byte> bytes;  // none if it is unknown or unreadable
  };

  ProcessText(ModuleMap modules, const MemoryReader& read) : modules_(modules), read_(read) {}

  Function function_around(std::uint64_t address) const;
  // Sees through the PLT and one tail call.
  CallMatch match_call(std::uint64_t return_address, std::uint64_t callee) const;

 private:
  std::uint64_t word_at(std::uint64_t address) const;
  std::uint64_t past_stub(std::uint64_t target) const;
  CallMatch match_target(std::uint64_t target, std::uint64_t callee) const;

  ModuleMap modules_;
  const MemoryReader& read_;
};

}  // namespace caseprof::unwind
