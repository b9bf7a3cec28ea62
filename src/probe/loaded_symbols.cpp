#include "probe/loaded_symbols.hpp"

#include <cstdint>
#include <span>
#include <utility>

#include "arch/arch.hpp"

namespace caseprof::probe {
namespace {

// Zero if there is none.
Elf64_Xword dynamic_value(const dl_phdr_info& object, Elf64_Sxword tag) {
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(object.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

template <typename Entry>
const Entry* dynamic_table(const dl_phdr_info& object, Elf64_Sxword tag) {
  const Elf64_Addr address = dynamic_value(object, tag);
  // The loader has added the base unless the segment is read-only, as the vDSO's is.
  return reinterpret_cast<const Entry*>(
      address != 0 && address < object.dlpi_addr ? object.dlpi_addr + address : address);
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

const char* object_holding(const void* address) {
  struct Search {
    std::uintptr_t address;
    const char* path;
  } search{reinterpret_cast<std::uintptr_t>(address), ""};
  const auto look_at = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    Search& wanted = *static_cast<Search*>(data);
    for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD ||
          wanted.address - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
        continue;
      wanted.path = object->dlpi_name;
      return 1;
    }
    return 0;
  };
  ::dl_iterate_phdr(look_at, &search);
  return search.path;
}

void for_each_import(const dl_phdr_info& object,
                     void (*visit)(const dl_phdr_info&, const char* name, void** slot)) {
  const auto* symbols = dynamic_table<Elf64_Sym>(object, DT_SYMTAB);
  const auto* names = dynamic_table<char>(object, DT_STRTAB);
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    const auto* relocations = dynamic_table<Elf64_Rela>(object, table);
    if (relocations == nullptr || symbols == nullptr || names == nullptr) continue;
    for (const Elf64_Rela& relocation :
         std::span(relocations, dynamic_value(object, size) / sizeof *relocations)) {
      if (arch::fills_address_slot(ELF64_R_TYPE(relocation.r_info)))
        visit(object, names + symbols[ELF64_R_SYM(relocation.r_info)].st_name,
              reinterpret_cast<void**>(object.dlpi_addr + relocation.r_offset));
    }
  }
}

}  // namespace caseprof::probe
