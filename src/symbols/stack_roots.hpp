#pragma once

#include <cstdint>
#include <vector>

namespace caseprof::symbols {

class ElfFile;

// A function in which a runtime's own stacks begin, though no unwind information says so.
struct StackRoot {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool is_also_called = false;  // so it is a root only as a return address
};

std::vector<StackRoot> find_stack_roots(const ElfFile& file);

}  // namespace caseprof::symbols
