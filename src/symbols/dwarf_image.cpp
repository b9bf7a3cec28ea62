#include "symbols/dwarf_image.hpp"

#include <sys/mman.h>

#include <cstring>
#include <string>

#include "symbols/debug_sections.hpp"

namespace caseprof::symbols {
namespace {

// A new ELF file of nothing but sections.
struct ImageLayout {
  std::vector<Elf64_Shdr> headers{Elf64_Shdr{}};
  std::string names{'\0'};
  std::uint64_t end = sizeof(Elf64_Ehdr);

  // Returns the section's offset. Zeros follow it, which end a string that corruption left open, and
  // leave room to lend its last string a longer text.
  std::uint64_t add(const std::string& name, std::uint64_t size, std::uint32_t type = SHT_PROGBITS) {
    headers.push_back({.sh_name = static_cast<std::uint32_t>(names.size()),
                       .sh_type = type,
                       .sh_offset = end,
                       .sh_size = size});
    names += name + '\0';
    end += (size + 64) / 16 * 16;
    return headers.back().sh_offset;
  }

  // Adds the section of names; the headers then go at `end`.
  void finish() {
    const std::string name = ".shstrtab";
    add(name, names.size() + name.size() + 1, SHT_STRTAB);
  }

  std::uint64_t size() const { return end + headers.size() * sizeof(Elf64_Shdr); }

  void write_headers(Elf64_Ehdr header, std::byte* image) const {
    header.e_phoff = header.e_phnum = 0;
    header.e_shoff = end;
    header.e_shnum = static_cast<Elf64_Half>(headers.size());
    header.e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1);
    std::memcpy(image, &header, sizeof header);
    std::memcpy(image + headers.back().sh_offset, names.data(), names.size());
    std::memcpy(image + end, headers.data(), headers.size() * sizeof(Elf64_Shdr));
  }
};

}  // namespace

bool DwarfImage::is_in(const ElfFile& file) {
  return file.section(".debug_info") != nullptr || file.section(".zdebug_info") != nullptr;
}

std::unique_ptr<DwarfImage> DwarfImage::load(const ElfFile& file) {
  std::vector<Section> sections;
  for (const std::string kind :
       {"info", "abbrev", "str", "line", "line_str", "addr", "str_offsets", "ranges", "rnglists", "types"}) {
    const auto stored = locate_debug_section(file, kind);
    if (!stored) return nullptr;
    sections.push_back({".debug_" + kind, stored->size, [&file, section = *stored](std::span<std::byte> out) {
                          return unpack(file, section, out);
                        }});
  }
  // libdw refuses a file with only strings, which is all that dwz finds to share among some.
  if (!is_in(file)) sections.push_back({".debug_frame", 4, [](std::span<std::byte>) { return true; }});
  return assemble(file.header(), sections);
}

std::unique_ptr<DwarfImage> DwarfImage::assemble(const Elf64_Ehdr& header,
                                                 std::span<const Section> sections) {
  [[maybe_unused]] static const unsigned libelf_started = elf_version(EV_CURRENT);

  ImageLayout layout;
  std::vector<std::pair<const Section*, std::uint64_t>> places;
  for (const Section& section : sections) {
    if (section.size != 0) places.emplace_back(&section, layout.add(section.name, section.size));
  }
  layout.finish();

  void* memory = ::mmap(nullptr, layout.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto image = std::make_unique<DwarfImage>();
  image->memory_ = {static_cast<std::byte*>(memory), layout.size()};
  ::madvise(memory, layout.size(), MADV_HUGEPAGE);  // page faults would cost more than the reading

  layout.write_headers(header, image->memory_.data());
  for (const auto& [section, offset] : places) {
    if (!section->fill(image->memory_.subspan(offset, section->size))) return nullptr;
  }
  image->elf_ = elf_memory(static_cast<char*>(memory), layout.size());
  if (image->elf_ != nullptr) image->dwarf_ = dwarf_begin_elf(image->elf_, DWARF_C_READ, nullptr);
  return image->dwarf_ != nullptr ? std::move(image) : nullptr;
}

DwarfImage::~DwarfImage() {
  dwarf_end(dwarf_);
  elf_end(elf_);
  if (!memory_.empty()) ::munmap(memory_.data(), memory_.size());
}

}  // namespace caseprof::symbols
