#include "suites/executable.hpp"

#include <fcntl.h>
#include <libelf.h>

#include <algorithm>
#include <cstring>

#include "suites/x86_64.hpp"

namespace caseprof::suites {
namespace {

template <typename Entry, typename Visit>
void for_each_entry(std::string_view table, Visit visit) {
  for (; table.size() >= sizeof(Entry); table.remove_prefix(sizeof(Entry))) {
    Entry entry;
    std::memcpy(&entry, table.data(), sizeof entry);
    visit(entry);
  }
}

}  // namespace

Executable::Executable(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), elf_(nullptr, elf_end) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr));
  std::size_t names = 0;
  if (!elf_ || elf_getshdrstrndx(elf_.get(), &names) != 0) return;

  sections_.emplace_back();  // elf_nextscn leaves out section 0
  for (Elf_Scn* raw = nullptr; (raw = elf_nextscn(elf_.get(), raw)) != nullptr;) {
    Section& section = sections_.emplace_back();
    const Elf64_Shdr* header = elf64_getshdr(raw);
    const Elf_Data* data = header ? elf_rawdata(raw, nullptr) : nullptr;  // mapped, not read
    if (!data || !data->d_buf) continue;
    const char* name = elf_strptr(elf_.get(), names, header->sh_name);
    section = {.name = name ? name : "",
               .type = header->sh_type,
               .link = header->sh_link,
               .address = header->sh_addr,
               .is_code = (header->sh_flags & SHF_EXECINSTR) != 0,
               .bytes = {static_cast<const char*>(data->d_buf), data->d_size}};
  }
}

// Runs on past the string's end, so that testing for a prefix need not measure a long name.
std::string_view Executable::string_at(const Section& table, std::uint64_t offset) const {
  if (table.link >= sections_.size()) return {};
  const std::string_view strings = sections_[table.link].bytes;
  return strings.substr(std::min<std::size_t>(offset, strings.size()));
}

template <typename Visit>
void Executable::for_each_symbol(std::uint32_t table_type, Visit visit) const {
  for (const Section& table : sections_) {
    if (table.type != table_type) continue;
    for_each_entry<Elf64_Sym>(table.bytes,
                              [&](const Elf64_Sym& entry) { visit(entry, string_at(table, entry.st_name)); });
  }
}

bool Executable::imports(std::string_view symbol) const {
  bool found = false;
  for_each_symbol(SHT_DYNSYM, [&](const Elf64_Sym& entry, std::string_view name) {
    found = found || (entry.st_shndx == SHN_UNDEF && name.starts_with(symbol));
  });
  return found;
}

std::vector<std::string_view> Executable::libraries_searched_for_main() const {
  using namespace std::string_view_literals;
  std::vector<std::string_view> libraries;
  if (!imports("main\0"sv)) return libraries;
  for (const Section& table : sections_) {
    if (table.type != SHT_DYNAMIC) continue;
    for_each_entry<Elf64_Dyn>(table.bytes, [&](const Elf64_Dyn& entry) {
      if (entry.d_tag != DT_NEEDED) return;
      const std::string_view name = string_at(table, entry.d_un.d_val);
      libraries.push_back(name.substr(0, name.find('\0')));
    });
  }
  return libraries;
}

std::optional<bool> Executable::calls_own(std::string_view symbol) const {
  std::vector<std::uint64_t> targets;
  for_each_symbol(SHT_SYMTAB, [&](const Elf64_Sym& entry, std::string_view name) {
    if (entry.st_shndx == SHN_UNDEF || !name.starts_with(symbol)) return;
    // A function jumps to its own split-off part, which says nothing about its callers.
    if (name.substr(0, name.find('\0')).find(".cold") == std::string_view::npos) {
      targets.push_back(entry.st_value);
    }
  });
  if (targets.empty()) return std::nullopt;
  return std::ranges::any_of(sections_, [&](const Section& section) {
    return section.is_code && x86_64::branches_to(section.bytes, section.address, targets);
  });
}

bool Executable::has_constant(Marker marker) const {
  for (const Section& section : sections_) {
    if (!section.name.starts_with(".rodata")) continue;
    std::string_view rest = section.bytes;
    while (const void* hit = ::memmem(rest.data(), rest.size(), marker.head.data(), marker.head.size())) {
      rest.remove_prefix(static_cast<const char*>(hit) - rest.data() + marker.head.size());
      if (rest.starts_with(marker.tail)) return true;
    }
  }
  return false;
}

}  // namespace caseprof::suites
