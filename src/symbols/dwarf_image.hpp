#pragma once

#include <elfutils/libdw.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "symbols/elf_file.hpp"

namespace caseprof::symbols {

// libdw's view of a private copy of the debug sections that naming needs. Given the file itself, libdw would
// map it and decompress every section, and location lists alone are a third of them.
class DwarfImage {
 public:
  struct Section {
    std::string name;
    std::uint64_t size = 0;
    std::function<bool(std::span<std::byte>)> fill;
  };

  static bool is_in(const ElfFile& file);
  // Null if the sections cannot be read.
  static std::unique_ptr<DwarfImage> load(const ElfFile& file);
  static std::unique_ptr<DwarfImage> assemble(const Elf64_Ehdr& header, std::span<const Section> sections);

  DwarfImage(const DwarfImage&) = delete;
  DwarfImage& operator=(const DwarfImage&) = delete;
  DwarfImage() = default;
  ~DwarfImage();

  Dwarf* dwarf() const { return dwarf_; }
  // A whole ELF file.
  std::span<std::byte> bytes() const { return memory_; }

 private:
  std::span<std::byte> memory_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace caseprof::symbols
