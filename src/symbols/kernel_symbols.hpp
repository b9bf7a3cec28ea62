#pragma once

#include <cstdint>
#include <string_view>

namespace caseprof::symbols {

// The kernel's function names.
class KernelSymbols {
 public:
  explicit KernelSymbols(std::string_view kallsyms);
  // Those of /proc/kallsyms, read on first use.
  static const KernelSymbols& of_this_machine();

  // Empty if unknown, as when the kernel hides its addresses.
  std::string_view name_of(std::uint64_t address) const;
};

}  // namespace caseprof::symbols
