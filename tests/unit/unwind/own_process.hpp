#pragma once

#include <ucontext.h>

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "unwind/unwind.hpp"

namespace caseprof::unwind::testing {

using enum arch::Register;

// The modules now loaded in this process.
struct OwnModules {
  OwnModules();
  OwnModules(const OwnModules&) = delete;

  // All by range.
  std::vector<CodeRange> ranges;
  std::vector<std::string> names;
  std::vector<ModuleSections> sections;
  std::deque<UnwindTable> tables;
};

struct Snapshot {
  Registers registers;
  std::vector<std::byte> bytes;

  StackCopy stack() const { return {registers[rsp], bytes}; }
};

// The first frame is this function's.
Snapshot take_snapshot();

Registers registers_of(const ucontext_t& context);
std::uint64_t end_of_own_stack();

}  // namespace caseprof::unwind::testing
