#include "unwind/eh_frame.hpp"

#include <dwarf.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

namespace caseprof::unwind {
namespace {

constexpr std::uint8_t pointer_format_mask = 0x0f;
constexpr std::uint32_t long_length_marker = 0xffffffff;
constexpr std::size_t longest_augmentation = 8;

std::uint64_t read_formatted(ByteReader& reader, std::uint8_t encoding) {
  switch (encoding & pointer_format_mask) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return reader.read<std::uint64_t>();
    case DW_EH_PE_udata2:
      return reader.read<std::uint16_t>();
    case DW_EH_PE_udata4:
      return reader.read<std::uint32_t>();
    case DW_EH_PE_sdata2:
      return reader.widened<std::int16_t>();
    case DW_EH_PE_sdata4:
      return reader.widened<std::int32_t>();
    case DW_EH_PE_uleb128:
      return reader.uleb();
    case DW_EH_PE_sleb128:
      return reader.sleb();
    default:
      reader.fail();
      return 0;
  }
}

ByteReader take_record(ByteReader& section) {
  std::uint64_t length = section.read<std::uint32_t>();
  if (length == long_length_marker) length = section.read<std::uint64_t>();
  return section.take_reader(length);
}

bool read_augmentation(const std::string& letters, ByteReader& record, Cie& cie) {
  if (letters.empty()) return true;
  if (letters.front() != 'z') return false;
  cie.has_augmentation_data = true;
  ByteReader data(record.block());
  for (const char letter : letters.substr(1)) {
    switch (letter) {
      case 'R':
        cie.pointer_encoding = data.read<std::uint8_t>();
        break;
      case 'S':
        cie.is_signal_frame = true;
        break;
      case 'B':  // which key signs return addresses
      case 'G':  // the frame's memory is tagged
        break;
      case 'L':  // this and the personality routine matter only to exceptions
        data.take(1);
        break;
      case 'P':
        read_formatted(data, data.read<std::uint8_t>());
        break;
      default:
        return false;
    }
  }
  return !data.failed();
}

}  // namespace

std::uint64_t read_pointer(ByteReader& reader, std::uint8_t encoding) {
  const std::uint64_t here = reader.address();
  const std::uint64_t value = read_formatted(reader, encoding);
  const int base = encoding & ~pointer_format_mask;
  if (base == DW_EH_PE_pcrel) return here + value;
  if (base != DW_EH_PE_absptr) reader.fail();
  return value;
}

EhFrame::EhFrame(SectionBytes eh_frame, SectionBytes eh_frame_hdr)
    : section_(std::move(eh_frame)), header_(std::move(eh_frame_hdr)) {}

EhFrame::EhFrame(std::vector<std::byte> debug_frame)
    : section_{0, std::move(debug_frame)}, is_debug_frame_(true) {}

Neighbours EhFrame::around(std::uint64_t address) const {
  std::call_once(indexed_, [this] {
    if (!load_index()) build_index();
    header_ = {};
  });
  // Bisected by hand: a corrupt index is not sorted, which std::upper_bound requires.
  std::size_t low = 0;
  std::size_t high = index_.size();
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    if (index_base_ + index_[middle].function <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const auto entry = [this](std::size_t position) -> std::optional<Fde> {
    auto fde = fde_at(index_base_ + index_[position].fde - section_.address);
    if (fde && fde->start != index_base_ + index_[position].function) return std::nullopt;
    return fde;
  };
  return {low > 0 ? entry(low - 1) : std::nullopt, low < index_.size() ? entry(low) : std::nullopt};
}

bool EhFrame::load_index() const {
  ByteReader header(header_.bytes, header_.address);
  const auto version = header.read<std::uint8_t>();
  const auto section_encoding = header.read<std::uint8_t>();
  const auto count_encoding = header.read<std::uint8_t>();
  const auto table_encoding = header.read<std::uint8_t>();
  const std::uint64_t section_address = read_pointer(header, section_encoding);
  const std::uint64_t count = read_pointer(header, count_encoding);
  if (header.failed() || version != 1 || table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
      section_address != section_.address || count == 0 ||
      count > header.rest().size() / sizeof(IndexEntry)) {
    return false;
  }
  index_base_ = header_.address;
  index_.resize(count);
  std::memcpy(index_.data(), header.rest().data(), count * sizeof(IndexEntry));
  return true;
}

void EhFrame::build_index() const {
  index_base_ = section_.address;
  ByteReader section(section_.bytes);
  // An empty record is meant as a terminator, but linkers leave some between their inputs.
  while (!section.at_end()) {
    const std::size_t offset = section.offset();
    take_record(section);
    const auto fde = fde_at(offset);
    // Linkers move the entry of a discarded function to address 0.
    if (!fde || fde->start == fde->end || (is_debug_frame_ && fde->start == 0)) continue;
    const auto function = static_cast<std::int64_t>(fde->start - index_base_);
    if (!std::in_range<std::int32_t>(function) || !std::in_range<std::int32_t>(offset)) continue;
    index_.push_back({static_cast<std::int32_t>(function), static_cast<std::int32_t>(offset)});
  }
  std::sort(index_.begin(), index_.end(), [](IndexEntry a, IndexEntry b) { return a.function < b.function; });
}

ByteReader EhFrame::record_at(std::uint64_t offset) const {
  ByteReader section(section_.bytes, section_.address);
  section.seek(offset);
  return take_record(section);
}

std::optional<Cie> EhFrame::cie_at(std::uint64_t offset) const {
  ByteReader record = record_at(offset);
  if (record.read<std::uint32_t>() != cie_mark()) return std::nullopt;
  const auto version = record.read<std::uint8_t>();
  if (version != 1 && version != 3 && version != 4) return std::nullopt;
  std::string augmentation;
  while (const char letter = record.read<char>()) {
    if (augmentation.size() == longest_augmentation) return std::nullopt;
    augmentation += letter;
  }
  if (version == 4) record.take(2);  // the sizes of an address and of a segment selector
  Cie cie;
  cie.code_alignment = record.uleb();
  cie.data_alignment = record.sleb();
  cie.return_register = version == 1 ? record.read<std::uint8_t>() : record.uleb();
  if (!read_augmentation(augmentation, record, cie) || record.failed()) return std::nullopt;
  cie.instructions = record;
  return cie;
}

std::optional<Fde> EhFrame::fde_at(std::uint64_t offset) const {
  ByteReader record = record_at(offset);
  const std::uint64_t distance_offset = record.address() - section_.address;
  const auto link = record.read<std::uint32_t>();
  if (link == cie_mark()) return std::nullopt;
  const auto cie = cie_at(is_debug_frame_ ? link : distance_offset - link);
  if (!cie) return std::nullopt;
  const std::uint64_t start = read_pointer(record, cie->pointer_encoding);
  const std::uint64_t end = start + read_formatted(record, cie->pointer_encoding);
  if (cie->has_augmentation_data) record.block();
  if (record.failed() || end < start) return std::nullopt;
  return Fde{*cie, start, end, record};
}

}  // namespace caseprof::unwind
