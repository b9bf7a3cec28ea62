#include "symbols/debug_sections.hpp"

#include <endian.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include <memory>

namespace caseprof::symbols {
namespace {

constexpr std::uint32_t zstd_compressed = 2;  // ELFCOMPRESS_ZSTD, which older <elf.h> lack
constexpr std::uint64_t largest_section = std::uint64_t{1} << 36;
// Of those that are read into plain memory, where a false size would cost as much as it claims.
constexpr std::uint64_t largest_expansion = 1000;

std::optional<StoredSection> stored_form_of(const ElfFile& file, const std::string& kind) {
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

}  // namespace

std::optional<StoredSection> locate_debug_section(const ElfFile& file, const std::string& kind) {
  const auto section = stored_form_of(file, kind);
  return section && file.holds(section->offset, section->stored_size) && section->size <= largest_section
             ? section
             : std::nullopt;
}

bool unpack(const ElfFile& file, const StoredSection& section, std::span<std::byte> out) {
  if (section.compression == 0) return file.read_into(section.offset, out);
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

std::vector<std::byte> read_debug_section(const ElfFile& file, const std::string& kind) {
  const auto section = locate_debug_section(file, kind);
  if (!section || section->size > largest_expansion * section->stored_size) return {};
  std::vector<std::byte> bytes(section->size);
  if (!unpack(file, *section, bytes)) bytes.clear();
  return bytes;
}

std::optional<ElfFile> embedded_symbol_file(const ElfFile& file) {
  const auto packed = file.read<std::uint8_t>(file.section(".gnu_debugdata"));
  for (std::size_t room = 16 * packed.size(); room < largest_expansion * packed.size(); room *= 4) {
    std::vector<std::byte> image(room);
    std::uint64_t memory_limit = std::uint64_t{1} << 30;
    std::size_t read = 0;
    std::size_t written = 0;
    const lzma_ret status =
        lzma_stream_buffer_decode(&memory_limit, 0, nullptr, packed.data(), &read, packed.size(),
                                  reinterpret_cast<std::uint8_t*>(image.data()), &written, room);
    if (status == LZMA_BUF_ERROR) continue;
    image.resize(written);
    return ElfFile::from_image(std::move(image));
  }
  return std::nullopt;
}

}  // namespace caseprof::symbols
