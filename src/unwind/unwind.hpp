#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "unwind/unwind_table.hpp"
#include "unwind/x86_64.hpp"

namespace caseprof::unwind {

// Executable memory of a process.
struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t bias = 0;              // the process's address minus the file's
  const UnwindTable* table = nullptr;  // none for generated code and unreadable files
};

// Sorted by address and disjoint.
using ModuleMap = std::span<const CodeRange>;

// A thread's stack from `start` upward.
struct StackCopy {
  std::uint64_t start = 0;
  std::span<const std::byte> bytes;
};

enum class WalkEnd : std::uint8_t { reached_root, copy_exhausted, no_unwind_info };

struct WalkedFrame {
  std::uint64_t address;  // inside the frame's current instruction, so a return address less one
  std::uint32_t range;    // index into the ModuleMap
};

struct Walk {
  std::vector<WalkedFrame> frames;  // leaf first
  WalkEnd end = WalkEnd::reached_root;
};

// Rules already worked out, by table and file address, so one cache serves many processes. One per thread.
class RuleCache {};

// Replaces the content of `walk`, whose storage is reused.
void unwind(ModuleMap modules, Registers registers, StackCopy stack, RuleCache& cache, Walk& walk);

}  // namespace caseprof::unwind
