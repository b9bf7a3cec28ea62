#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "unwind/byte_reader.hpp"
#include "unwind/unwind_table.hpp"

namespace caseprof::unwind {

// A common information entry: what a group of functions shares.
struct Cie {
  std::uint64_t code_alignment = 0;
  std::uint64_t data_alignment = 0;
  std::uint64_t return_register = 0;
  std::uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  ByteReader instructions{{}};
};

// A frame description entry: one function's instructions.
struct Fde {
  Cie cie;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  ByteReader instructions{{}};
};

// The last entry that starts at or below an address, and the first above it.
struct Neighbours {
  std::optional<Fde> below;
  std::optional<Fde> above;
};

// Reads a DW_EH_PE_* value that is absolute or relative to itself; any other kind fails the reader.
std::uint64_t read_pointer(ByteReader& reader, std::uint8_t encoding);

// Finds entries in .eh_frame or in its older form, parsing only those asked for. Safe to share between
// threads.
class EhFrame {
 public:
  EhFrame(SectionBytes eh_frame, SectionBytes eh_frame_hdr);
  explicit EhFrame(std::vector<std::byte> debug_frame);

  Neighbours around(std::uint64_t address) const;

 private:
  // As in .eh_frame_hdr: both are relative to `index_base_`.
  struct IndexEntry {
    std::int32_t function;
    std::int32_t fde;
  };

  std::uint32_t cie_mark() const { return is_debug_frame_ ? ~0U : 0; }
  bool load_index() const;
  void build_index() const;
  ByteReader record_at(std::uint64_t offset) const;
  std::optional<Cie> cie_at(std::uint64_t offset) const;
  std::optional<Fde> fde_at(std::uint64_t offset) const;

  SectionBytes section_;
  bool is_debug_frame_ = false;  // which marks a CIE otherwise, and gives its offset instead of its distance
  // Written once, under `indexed_`.
  mutable std::once_flag indexed_;
  mutable SectionBytes header_;
  mutable std::uint64_t index_base_ = 0;
  mutable std::vector<IndexEntry> index_;
};

}  // namespace caseprof::unwind
