#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace caseprof::unwind {

// Addresses here are the file's own, before the load bias is added.
struct SectionBytes {
  std::uint64_t address = 0;
  std::vector<std::byte> bytes;
};

// What is read only once a frame lies outside .eh_frame.
struct Supplement {
  // A function in which stacks begin.
  struct Root {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    bool is_also_called = false;  // so it is a root only as a return address
  };

  std::vector<std::byte> debug_frame;
  std::vector<Root> roots;
};

// What the unwinder needs of one executable or library. Any part may be empty or corrupt.
struct ModuleSections {
  SectionBytes eh_frame;
  SectionBytes eh_frame_hdr;
  // Code that linkers and start files emit without unwind information: .plt, .plt.*, .iplt, .init, .fini.
  std::vector<SectionBytes> stubs;
  std::uint64_t entry_point = 0;
  std::function<Supplement()> read_supplement;  // may be empty
};

class EhFrame;
struct Rule;

// The unwind information of one module. Safe to share between threads.
class UnwindTable {
 public:
  explicit UnwindTable(ModuleSections sections);
  UnwindTable(UnwindTable&&) noexcept;
  UnwindTable& operator=(UnwindTable&&) noexcept;
  ~UnwindTable();

  // The start of the function around `address` according to .eh_frame, or `address` if none covers it.
  std::uint64_t function_start(std::uint64_t address) const;
  // Likewise its end.
  std::uint64_t function_end(std::uint64_t address) const;

  // How to leave a frame that is at `address`. Worked out on every call, and points into this table.
  Rule rule_at(std::uint64_t address) const;

  // Never zero and never reused, unlike the table's own address.
  std::uint64_t id() const { return id_; }

 private:
  class Supplementary;

  std::uint64_t id_;
  std::unique_ptr<const EhFrame> eh_frame_;
  std::unique_ptr<Supplementary> supplementary_;
  std::vector<SectionBytes> stubs_;
  std::uint64_t entry_point_;
};

}  // namespace caseprof::unwind
