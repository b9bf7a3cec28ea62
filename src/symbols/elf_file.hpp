#pragma once

#include <elf.h>
#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace caseprof::symbols {

// The headers of a 64-bit ELF file, and its content on demand. Immutable, so threads share it freely.
// It reads instead of mapping, since a mapped file that is truncated raises SIGBUS, and every read fails once
// the file is no longer what it was when opened.
class ElfFile {
 public:
  static std::optional<ElfFile> open(os::Descriptor file);
  static std::optional<ElfFile> open(const std::filesystem::path& path);
  static std::optional<ElfFile> from_image(std::vector<std::byte> image);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const std::string& build_id() const { return build_id_; }
  std::uint64_t size() const { return size_; }
  bool in_memory() const { return !file_; }
  // True if the header promises sections that are not there.
  bool lost_sections() const { return header_.e_shoff != 0 && section_names_.empty(); }
  bool changed() const;
  // Whose word the paths in it are.
  uid_t author() const;

  // Null unless the file has content for such a section.
  const Elf64_Shdr* section(std::string_view name) const;
  const Elf64_Shdr* section_of_type(std::uint32_t type) const;
  const Elf64_Shdr* linked_section(const Elf64_Shdr& section) const;
  const Elf64_Phdr* segment_of_type(std::uint32_t type) const;

  bool holds(std::uint64_t offset, std::uint64_t size) const {
    return offset <= size_ && size <= size_ - offset;
  }
  bool read_into(std::uint64_t offset, std::span<std::byte> out) const;

  // The whole items in `size` bytes; empty on failure.
  template <typename Item>
  std::vector<Item> read(std::uint64_t offset, std::uint64_t size) const {
    if (!holds(offset, size)) return {};
    std::vector<Item> items(size / sizeof(Item));
    if (!read_into(offset, std::as_writable_bytes(std::span(items)))) return {};
    return items;
  }
  template <typename Item>
  std::vector<Item> read(const Elf64_Shdr* section) const {
    return section != nullptr ? read<Item>(section->sh_offset, section->sh_size) : std::vector<Item>();
  }

 private:
  ElfFile() = default;
  bool read_headers();
  void read_section_headers();
  void read_build_id(std::uint64_t offset, std::uint64_t size, std::uint64_t alignment);

  os::Descriptor file_;
  struct stat opened_ {};
  std::vector<std::byte> image_;
  std::uint64_t size_ = 0;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<char> section_names_;
  std::string build_id_;
  std::uint64_t build_id_offset_ = 0;
};

// The text from `offset` to the next NUL; empty if either is outside the table.
std::string_view string_at(std::span<const char> table, std::uint64_t offset);

std::string to_hex(std::span<const char> bytes);

}  // namespace caseprof::symbols
