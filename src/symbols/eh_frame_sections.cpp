#include "symbols/eh_frame_sections.hpp"

#include <algorithm>
#include <cstring>

namespace caseprof::symbols {
namespace {

// .eh_frame_hdr is a version, three encodings, the address of .eh_frame, a count, and then pairs of a
// function's start and its record. These are the encodings that linkers write.
constexpr std::string_view usual_encodings = "\x01\x1b\x03\x3b";
constexpr std::size_t eh_frame_pointer_at = 4;
constexpr std::size_t search_table_at = 12;

// Zero past the end.
std::int64_t word_at(const SectionContent& content, std::uint64_t offset) {
  std::int32_t word = 0;
  if (offset < content.bytes.size() && content.bytes.size() - offset >= sizeof word) {
    std::memcpy(&word, &content.bytes[offset], sizeof word);
  }
  return word;
}

bool has_usual_encodings(const SectionContent& header) {
  return header.bytes.size() >= search_table_at &&
         std::memcmp(header.bytes.data(), usual_encodings.data(), usual_encodings.size()) == 0;
}

// Records are a length and that many bytes. Not every linker ends them with a zero, so the last is found in
// the table.
std::uint64_t size_of_records(const SectionContent& header, const SectionContent& frames) {
  std::uint64_t last = 0;
  for (std::size_t at = search_table_at; at < header.bytes.size(); at += 8) {
    last = std::max(last, header.address + word_at(header, at + 4) - frames.address);
  }
  return std::min<std::uint64_t>(frames.bytes.size(), last + 4 + word_at(frames, last));
}

}  // namespace

SectionContent loaded_eh_frame_hdr(const ElfFile& file) {
  const Elf64_Phdr* segment = file.segment_of_type(PT_GNU_EH_FRAME);
  if (segment == nullptr) return {};
  return {segment->p_vaddr, file.read<std::byte>(segment->p_offset, segment->p_filesz)};
}

SectionContent loaded_eh_frame(const ElfFile& file) {
  const SectionContent header = loaded_eh_frame_hdr(file);
  if (!has_usual_encodings(header)) return {};
  const std::uint64_t address = header.address + eh_frame_pointer_at + word_at(header, eh_frame_pointer_at);
  for (const Elf64_Phdr& segment : file.segments()) {
    const std::uint64_t skipped = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || skipped >= segment.p_filesz) continue;
    SectionContent frames{address,
                          file.read<std::byte>(segment.p_offset + skipped, segment.p_filesz - skipped)};
    frames.bytes.resize(size_of_records(header, frames));
    return frames;
  }
  return {};
}

std::uint64_t function_size_from_eh_frame(const ElfFile& file, std::uint64_t start) {
  const SectionContent header = loaded_eh_frame_hdr(file);
  const SectionContent frames = loaded_eh_frame(file);
  for (std::size_t at = search_table_at; at < header.bytes.size(); at += 8) {
    if (header.address + word_at(header, at) != start) continue;
    // After a record's length and its link come the function's start and size, four bytes each if the start
    // agrees.
    const std::uint64_t field = header.address + word_at(header, at + 4) + 8;
    if (field + word_at(frames, field - frames.address) == start)
      return word_at(frames, field + 4 - frames.address);
  }
  return 0;
}

}  // namespace caseprof::symbols
