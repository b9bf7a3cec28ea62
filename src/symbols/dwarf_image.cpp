#include "symbols/dwarf_image.hpp"

#include <endian.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include <cstring>
#include <string>

namespace caseprof::symbols {
namespace {

constexpr std::uint32_t uncompressed = 0;
constexpr std::uint32_t zstd_compressed = 2;  // ELFCOMPRESS_ZSTD, which older <elf.h> lack
constexpr std::uint64_t largest_section = std::uint64_t{1} << 36;

struct StoredSection {
  std::uint64_t offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  std::uint32_t compression = uncompressed;
};

// An absent section has size zero; a damaged one gives nothing.
std::optional<StoredSection> locate_debug_section(const ElfFile& file, const std::string& kind) {
  if (const Elf64_Shdr* section = file.section(".debug_" + kind)) {
    if ((section->sh_flags & SHF_COMPRESSED) == 0) {
      return StoredSection{section->sh_offset, section->sh_size, section->sh_size};
    }
    const auto header = file.read<Elf64_Chdr>(section->sh_offset, sizeof(Elf64_Chdr));
    if (header.empty()) return std::nullopt;
    return StoredSection{section->sh_offset + sizeof(Elf64_Chdr), section->sh_size - sizeof(Elf64_Chdr),
                         header[0].ch_size, header[0].ch_type};
  }
  if (const Elf64_Shdr* section = file.section(".zdebug_" + kind)) {
    // GNU's older form: "ZLIB" and a big-endian size.
    const auto size = file.read<std::uint64_t>(section->sh_offset + 4, 8);
    if (size.empty()) return std::nullopt;
    return StoredSection{section->sh_offset + 12, section->sh_size - 12, be64toh(size[0]), ELFCOMPRESS_ZLIB};
  }
  return StoredSection{};
}

bool unpack(const ElfFile& file, const StoredSection& section, std::span<std::byte> out) {
  if (section.compression == uncompressed) return file.read_into(section.offset, out);
  const auto stored = file.read<char>(section.offset, section.stored_size);
  if (stored.empty()) return false;
  if (section.compression == zstd_compressed) {
    return ZSTD_decompress(out.data(), out.size(), stored.data(), stored.size()) == out.size();
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  return section.compression == ELFCOMPRESS_ZLIB && inflater &&
         libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), out.data(), out.size(),
                                    nullptr) == LIBDEFLATE_SUCCESS;
}

// A new ELF file of nothing but sections.
struct ImageLayout {
  std::vector<Elf64_Shdr> headers{Elf64_Shdr{}};
  std::string names{'\0'};
  std::uint64_t end = sizeof(Elf64_Ehdr);

  // Returns the section's offset. Zeros follow it, which end a string that corruption left open.
  std::uint64_t add(const std::string& name, std::uint64_t size, std::uint32_t type = SHT_PROGBITS) {
    headers.push_back({.sh_name = static_cast<std::uint32_t>(names.size()),
                       .sh_type = type,
                       .sh_offset = end,
                       .sh_size = size});
    names += name + '\0';
    end += (size + 32) / 16 * 16;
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
  [[maybe_unused]] static const unsigned libelf_started = elf_version(EV_CURRENT);

  ImageLayout layout;
  std::vector<std::pair<StoredSection, std::uint64_t>> copies;
  for (const std::string kind :
       {"info", "abbrev", "str", "line", "line_str", "addr", "str_offsets", "ranges", "rnglists", "types"}) {
    const auto section = locate_debug_section(file, kind);
    if (!section || !file.holds(section->offset, section->stored_size) || section->size > largest_section) {
      return nullptr;
    }
    if (section->size != 0) copies.emplace_back(*section, layout.add(".debug_" + kind, section->size));
  }
  // libdw refuses a file with only strings, which is all that dwz finds to share among some.
  if (!is_in(file)) layout.add(".debug_frame", 4);
  layout.finish();

  void* memory = ::mmap(nullptr, layout.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto image = std::make_unique<DwarfImage>();
  image->memory_ = {static_cast<std::byte*>(memory), layout.size()};
  ::madvise(memory, layout.size(), MADV_HUGEPAGE);  // page faults would cost more than the reading

  layout.write_headers(file.header(), image->memory_.data());
  for (const auto& [section, offset] : copies) {
    if (!unpack(file, section, image->memory_.subspan(offset, section.size))) return nullptr;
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
