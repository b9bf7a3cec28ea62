#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbols/elf_file.hpp"

// Debug sections as they are stored: plain or compressed.
namespace caseprof::symbols {

struct StoredSection {
  std::uint64_t offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  std::uint32_t compression = 0;  // zero for none
};

// `kind` is what follows ".debug_". An absent section has size zero; a damaged one gives nothing.
std::optional<StoredSection> locate_debug_section(const ElfFile& file, const std::string& kind);
bool unpack(const ElfFile& file, const StoredSection& section, std::span<std::byte> out);
// Empty if it is absent or damaged.
std::vector<std::byte> read_debug_section(const ElfFile& file, const std::string& kind);

// The file of symbols that some distributions pack into .gnu_debugdata.
std::optional<ElfFile> embedded_symbol_file(const ElfFile& file);

}  // namespace caseprof::symbols
