#include "suites/executable.hpp"

#include <algorithm>
#include <cstring>

#include "arch/arch.hpp"

namespace caseprof::suites {

Executable::Executable(const std::filesystem::path& path) : file_(symbols::ElfFile::open(path)) {}

std::string_view Executable::bytes_of(const Elf64_Shdr* section) const {
  const auto [entry, is_new] = contents_.try_emplace(section);
  if (is_new && file_) entry->second = file_->read<char>(section);
  return {entry->second.data(), entry->second.size()};
}

// `visit` also gets the table's strings.
template <typename Entry, typename Visit>
void Executable::for_each_entry(std::uint32_t table_type, Visit visit) const {
  const Elf64_Shdr* section = file_ ? file_->section_of_type(table_type) : nullptr;
  if (!file_ || section == nullptr) return;
  const std::string_view strings = bytes_of(file_->linked_section(*section));
  // It runs on past the string's end, so that testing for a prefix need not measure a long name.
  const auto string_at = [strings](std::size_t offset) {
    return strings.substr(std::min(offset, strings.size()));
  };
  for (std::string_view table = bytes_of(section); table.size() >= sizeof(Entry);
       table.remove_prefix(sizeof(Entry))) {
    Entry entry;
    std::memcpy(&entry, table.data(), sizeof entry);
    visit(entry, string_at);
  }
}

bool Executable::imports(std::string_view symbol) const {
  bool found = false;
  for_each_entry<Elf64_Sym>(SHT_DYNSYM, [&](const Elf64_Sym& entry, const auto& string_at) {
    found = found || (entry.st_shndx == SHN_UNDEF && string_at(entry.st_name).starts_with(symbol));
  });
  return found;
}

std::vector<std::string_view> Executable::libraries_searched_for_main() const {
  using namespace std::string_view_literals;
  std::vector<std::string_view> libraries;
  if (!imports("main\0"sv)) return libraries;
  for_each_entry<Elf64_Dyn>(SHT_DYNAMIC, [&](const Elf64_Dyn& entry, const auto& string_at) {
    if (entry.d_tag != DT_NEEDED) return;
    const std::string_view name = string_at(entry.d_un.d_val);
    libraries.push_back(name.substr(0, name.find('\0')));
  });
  return libraries;
}

std::optional<bool> Executable::calls_own(std::string_view symbol) const {
  std::vector<std::uint64_t> targets;
  for_each_entry<Elf64_Sym>(SHT_SYMTAB, [&](const Elf64_Sym& entry, const auto& string_at) {
    const std::string_view name = string_at(entry.st_name);
    if (entry.st_shndx == SHN_UNDEF || !name.starts_with(symbol)) return;
    // A function jumps to its own split-off part, which says nothing about its callers.
    if (name.substr(0, name.find('\0')).find(".cold") == std::string_view::npos)
      targets.push_back(entry.st_value);
  });
  if (targets.empty() || !file_) return std::nullopt;
  return std::ranges::any_of(file_->sections(), [&](const Elf64_Shdr& section) {
    return (section.sh_flags & SHF_EXECINSTR) != 0 &&
           arch::branches_to(bytes_of(&section), section.sh_addr, targets);
  });
}

bool Executable::has_constant(Marker marker) const {
  std::string_view rest = bytes_of(file_ ? file_->section(".rodata") : nullptr);
  while (const void* hit = rest.empty()
                               ? nullptr
                               : ::memmem(rest.data(), rest.size(), marker.head.data(), marker.head.size())) {
    rest.remove_prefix(static_cast<const char*>(hit) - rest.data() + marker.head.size());
    if (rest.starts_with(marker.tail)) return true;
  }
  return false;
}

}  // namespace caseprof::suites
