#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "unwind/registers.hpp"
#include "unwind/unwind_table.hpp"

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

enum class WalkEnd : std::uint8_t {
  reached_root,
  copy_exhausted,
  no_unwind_info,
  unknown_register,
  unread_interpreter
};

struct WalkedFrame {
  std::uint64_t address;  // inside the frame's current instruction, so a return address less one
  std::uint32_t range;    // index into the ModuleMap
  std::uint64_t stack_pointer = 0;
};

struct Walk {
  std::vector<WalkedFrame> frames;  // leaf first
  WalkEnd end = WalkEnd::reached_root;
  // Some frame had no unwind information and its caller was inferred, which can skip a frameless function.
  bool used_frame_pointers = false;
  // Only after WalkEnd::copy_exhausted: the address that the copy lacks, or zero if that is unknown.
  std::uint64_t wanted_address = 0;
  // Only after WalkEnd::unknown_register: what is known in the last frame, and what it lacks.
  Registers registers;
  Register missing = register_count;
};

// Rules already worked out, by table and file address, so one cache serves many processes. One per thread.
class RuleCache {
 public:
  RuleCache();
  RuleCache(RuleCache&&) noexcept;
  RuleCache& operator=(RuleCache&&) noexcept;
  ~RuleCache();

  // `address` is the file's. The result is valid until the next call.
  const Rule& find(const UnwindTable& table, std::uint64_t address);

 private:
  struct Entries;
  std::unique_ptr<Entries> entries_;
};

// Replaces the content of `walk`, whose storage is reused.
void unwind(ModuleMap modules, Registers registers, StackCopy stack, RuleCache& cache, Walk& walk);

// Continues a walk that ended with unknown_register, once the caller has set it in `walk.registers`.
// To try several values, resume a copy for each.
void resume(ModuleMap modules, StackCopy stack, RuleCache& cache, Walk& walk);

// The common way out of a frame: the caller's stack pointer is the CFA, and the return address is on the
// stack.
struct SimpleRule {
  bool is_root = false;                   // there is no caller, and the other members mean nothing
  Register cfa_register = stack_pointer;  // or frame_pointer
  std::int32_t cfa_offset = 0;
  std::int16_t return_offset = 0;  // from the CFA
  // From the CFA; none if unchanged. In an epilogue the slot may be below the stack pointer, already
  // restored.
  std::optional<std::int32_t> saved_frame_pointer;
};

// `address` is the process's, as in WalkedFrame. Nothing if the frame has no rule or needs a richer one.
std::optional<SimpleRule> simple_rule(const CodeRange& range, std::uint64_t address, RuleCache& cache);

}  // namespace caseprof::unwind
