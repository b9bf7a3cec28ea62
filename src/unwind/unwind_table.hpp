#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace caseprof::unwind {

// Addresses here are the file's own, before the load bias is added.
struct SectionBytes {
  std::uint64_t address = 0;
  std::vector<std::byte> bytes;
};

// What the unwinder needs of one executable or library. Any part may be empty or corrupt.
struct ModuleSections {
  SectionBytes eh_frame;
  SectionBytes eh_frame_hdr;
  // Code that linkers and start files emit without unwind information: .plt, .plt.*, .iplt, .init, .fini.
  std::vector<SectionBytes> stubs;
  std::uint64_t entry_point = 0;
};

// The unwind information of one module. Safe to share between threads.
class UnwindTable {
 public:
  explicit UnwindTable(ModuleSections sections);

  // The start of the function around `address` according to .eh_frame, or `address` if none covers it.
  std::uint64_t function_start(std::uint64_t address) const;
};

}  // namespace caseprof::unwind
