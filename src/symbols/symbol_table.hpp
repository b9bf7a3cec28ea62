#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "symbols/defined_function.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/range_index.hpp"

namespace caseprof::symbols {

// A file's .symtab, else its .dynsym with what .gnu_debugdata adds.
class SymbolTable {
 public:
  SymbolTable() = default;
  explicit SymbolTable(const ElfFile& file);

  // True if the file has a table that could not be read.
  bool damaged() const { return damaged_; }
  // The best known of the names of the function at `address`, mangled; empty if there is none.
  std::string_view name_at(std::uint64_t address) const;
  // The readable names, in order, of the functions whose equal code was merged there; none if it is one's.
  std::vector<std::string> merged_names_at(std::uint64_t address) const;
  // The name may have a * for any text, and then only one address may bear it.
  std::optional<std::uint64_t> address_of(std::string_view name) const;
  std::vector<DefinedFunction> defined_functions(bool may_be_merged) const;
  // True if it has only what the file exports.
  bool is_stripped() const { return is_stripped_; }
  const std::vector<Elf64_Sym>& symbols() const { return symbols_; }
  std::string_view name_of(const Elf64_Sym& symbol) const { return string_at(names_, symbol.st_name); }

 private:
  std::string_view name_of(std::uint32_t index) const { return name_of(symbols_[index]); }
  void append(const ElfFile& file, const Elf64_Shdr& table);
  bool is_old_version(std::uint32_t index) const;
  bool is_better_alias(std::uint32_t a, std::uint32_t b) const;

  std::vector<Elf64_Sym> symbols_;
  std::vector<char> names_;
  std::vector<Elf64_Versym> versions_;
  RangeIndex<std::uint32_t> functions_;
  bool damaged_ = false;
  bool is_stripped_ = false;
};

}  // namespace caseprof::symbols
