#include "probe/loaded_symbols.hpp"

#include <cstdint>
#include <span>

namespace caseprof::probe {
namespace {

template <typename Entry>
const Entry* dynamic_table(const dl_phdr_info& object, Elf64_Sxword tag) {
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(object.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != tag) continue;
      // The loader has added the base unless the segment is read-only, as the vDSO's is.
      const Elf64_Addr address = entry->d_un.d_ptr;
      return reinterpret_cast<const Entry*>(address < object.dlpi_addr ? object.dlpi_addr + address
                                                                       : address);
    }
  }
  return nullptr;
}

struct GnuHashHeader {
  std::uint32_t bucket_count;
  std::uint32_t first_symbol;
  std::uint32_t filter_words;
  std::uint32_t filter_shift;
};

}  // namespace

bool is_same_name(const char* one, const char* other) {
  for (; *one == *other; ++one, ++other) {
    if (*one == '\0') return true;
  }
  return false;
}

bool exports(const dl_phdr_info& object, const char* name) {
  const auto* header = dynamic_table<GnuHashHeader>(object, DT_GNU_HASH);
  const auto* symbols = dynamic_table<Elf64_Sym>(object, DT_SYMTAB);
  const auto* names = dynamic_table<char>(object, DT_STRTAB);
  if (header == nullptr || symbols == nullptr || names == nullptr || header->bucket_count == 0) return false;
  const auto* filter = reinterpret_cast<const Elf64_Addr*>(header + 1);
  const auto* buckets = reinterpret_cast<const std::uint32_t*>(filter + header->filter_words);
  const std::uint32_t* chains = buckets + header->bucket_count;

  std::uint32_t hash = 5381;
  for (const char* letter = name; *letter != '\0'; ++letter)
    hash = hash * 33 + static_cast<unsigned char>(*letter);
  for (std::uint32_t index = buckets[hash % header->bucket_count]; index != 0; ++index) {
    if (symbols[index].st_shndx != SHN_UNDEF && is_same_name(names + symbols[index].st_name, name))
      return true;
    const bool ends_chain = (chains[index - header->first_symbol] & 1) != 0;
    if (ends_chain) break;
  }
  return false;
}

}  // namespace caseprof::probe
