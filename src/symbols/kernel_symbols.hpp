#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::symbols {

// The kernel's function names.
class KernelSymbols {
 public:
  explicit KernelSymbols(std::string_view kallsyms);
  // Those of /proc/kallsyms, read on first use.
  static const KernelSymbols& of_this_machine();

  // Empty if unknown, as when the kernel hides its addresses.
  std::string_view name_of(std::uint64_t address) const;
  bool contains(std::string_view name) const;

 private:
  struct Symbol {
    std::uint64_t address = 0;
    std::uint32_t name_offset = 0;
    std::uint32_t name_size = 0;  // zero where code ends
  };

  std::vector<Symbol> symbols_;
  std::string names_;
};

}  // namespace caseprof::symbols
