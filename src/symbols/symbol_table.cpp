#include "symbols/symbol_table.hpp"

#include <fnmatch.h>

#include <set>
#include <tuple>

#include "symbols/debug_sections.hpp"
#include "text/demangle.hpp"

namespace caseprof::symbols {

SymbolTable::SymbolTable(const ElfFile& file) {
  const Elf64_Shdr* table = file.section_of_type(SHT_SYMTAB);
  if (table == nullptr) {
    is_stripped_ = true;
    table = file.section_of_type(SHT_DYNSYM);
    versions_ = file.read<Elf64_Versym>(file.section_of_type(SHT_GNU_versym));
  }
  if (table != nullptr) append(file, *table);
  const std::optional<ElfFile> embedded = is_stripped_ ? embedded_symbol_file(file) : std::nullopt;
  if (const Elf64_Shdr* more = embedded ? embedded->section_of_type(SHT_SYMTAB) : nullptr;
      embedded && more != nullptr) {
    is_stripped_ = false;
    append(*embedded, *more);
  }

  std::vector<RangeIndex<std::uint32_t>::Range> ranges;
  for (std::uint32_t i = 0; i < symbols_.size(); ++i) {
    const Elf64_Sym& symbol = symbols_[i];
    const int type = ELF64_ST_TYPE(symbol.st_info);
    // Assembly often gives a size but no type.
    const bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
    if (is_code && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS) {
      ranges.push_back({symbol.st_value, symbol.st_value + symbol.st_size, i});
    }
  }
  functions_ = RangeIndex<std::uint32_t>(std::move(ranges));
}

void SymbolTable::append(const ElfFile& file, const Elf64_Shdr& table) {
  std::vector<Elf64_Sym> symbols = file.read<Elf64_Sym>(&table);
  std::vector<char> names = file.read<char>(file.linked_section(table));
  damaged_ = damaged_ || symbols.empty() || names.empty();
  if (symbols_.empty()) {
    symbols_ = std::move(symbols);
    names_ = std::move(names);
    return;
  }
  for (Elf64_Sym& symbol : symbols) symbol.st_name += static_cast<Elf64_Word>(names_.size());
  symbols_.insert(symbols_.end(), symbols.begin(), symbols.end());
  names_.insert(names_.end(), names.begin(), names.end());
}

bool SymbolTable::is_old_version(std::uint32_t index) const {
  constexpr Elf64_Versym hidden = 0x8000;
  if (index < versions_.size()) return (versions_[index] & hidden) != 0;
  const std::string_view name = name_of(index);
  return name.find('@') != std::string_view::npos && name.find("@@") == std::string_view::npos;
}

bool SymbolTable::is_better_alias(std::uint32_t a, std::uint32_t b) const {
  const auto obscurity = [this](std::uint32_t index) {
    const std::string_view name = text::without_suffixes(name_of(index));
    return std::tuple(name.starts_with("__GI_"), name.find_first_not_of('_'),
                      ELF64_ST_BIND(symbols_[index].st_info) == STB_LOCAL, is_old_version(index), name.size(),
                      name);
  };
  return obscurity(a) < obscurity(b);
}

std::string_view SymbolTable::name_at(std::uint64_t address) const {
  const auto* found = functions_.find(address, [this](auto a, auto b) { return is_better_alias(a, b); });
  return found != nullptr ? name_of(found->value) : std::string_view();
}

// Aliases also share an address. C libraries make theirs weak, or start one of them with an underscore.
std::vector<std::string> SymbolTable::merged_names_at(std::uint64_t address) const {
  const auto equals = functions_.equal_to(functions_.find(address));
  if (equals.size() < 2) return {};
  std::set<std::string> names;
  for (const auto& range : equals) {
    const std::string_view name = name_of(range.value);
    const bool is_weak = ELF64_ST_BIND(symbols_[range.value].st_info) == STB_WEAK;
    if (!text::is_mangled(name) && (is_weak || name.starts_with('_') || name.find('@') != name.npos))
      return {};
    names.insert(text::readable_name(name));
  }
  return names.size() > 1 ? std::vector(names.begin(), names.end()) : std::vector<std::string>();
}

std::vector<DefinedFunction> SymbolTable::defined_functions(bool may_be_merged) const {
  std::vector<DefinedFunction> defined;
  for (const auto& [start, end, index] : functions_.ranges()) {
    DefinedFunction function{text::readable_name(name_of(index)),
                             "",
                             start,
                             end - start,
                             ELF64_ST_TYPE(symbols_[index].st_info) == STT_GNU_IFUNC,
                             ELF64_ST_BIND(symbols_[index].st_info) == STB_LOCAL};
    if (const std::string_view shown = name_at(start);
        shown != name_of(index) && (!may_be_merged || merged_names_at(start).empty()))
      function.shown_as = text::readable_name(shown);
    if (function.shown_as == function.name) function.shown_as.clear();
    defined.push_back(std::move(function));
  }
  return defined;
}

std::optional<std::uint64_t> SymbolTable::address_of(std::string_view name) const {
  const auto obscurity = [this](std::uint32_t index) {
    return std::pair(ELF64_ST_BIND(symbols_[index].st_info) == STB_LOCAL, is_old_version(index));
  };
  const std::string pattern(name.find('*') != name.npos ? name : "");
  std::optional<std::uint32_t> best;
  for (std::uint32_t i = 0; i < symbols_.size() && !name.empty(); ++i) {
    const int type = ELF64_ST_TYPE(symbols_[i].st_info);
    if (symbols_[i].st_shndx == SHN_UNDEF || type == STT_FILE || type == STT_TLS) continue;
    const std::string_view candidate = name_of(i);
    if (pattern.empty() ? candidate.substr(0, candidate.find('@')) != name
                        : candidate.empty() || ::fnmatch(pattern.c_str(), candidate.data(), 0) != 0)
      continue;
    if (best && !pattern.empty() && symbols_[*best].st_value != symbols_[i].st_value) return std::nullopt;
    if (!best || obscurity(i) < obscurity(*best)) best = i;
  }
  // An indirect function's symbol is its resolver, which the function's callers never reach.
  if (!best || ELF64_ST_TYPE(symbols_[*best].st_info) == STT_GNU_IFUNC) return std::nullopt;
  return symbols_[*best].st_value;
}

}  // namespace caseprof::symbols
