#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "symbols/elf_file.hpp"

namespace caseprof::suites {

// A text to look for, in two halves so that caseprof's own executable does not contain it.
struct Marker {
  std::string_view head;
  std::string_view tail;
};

// What a program's file tells about it. Whatever is not readable ELF answers "no" to every question.
// Symbols are given as the start of their mangled names, since parameters differ between versions.
class Executable {
 public:
  explicit Executable(const std::filesystem::path& path);

  bool imports(std::string_view symbol) const;
  // The shared libraries in search order, if `main` comes from one of them.
  std::vector<std::string_view> libraries_searched_for_main() const;
  // Whether the program calls a function that it defines; nothing if no symbol names that function.
  std::optional<bool> calls_own(std::string_view symbol) const;
  bool has_constant(Marker marker) const;

 private:
  // Read on first use.
  std::string_view bytes_of(const Elf64_Shdr* section) const;
  template <typename Entry, typename Visit>
  void for_each_entry(std::uint32_t table_type, Visit visit) const;

  std::optional<symbols::ElfFile> file_;
  mutable std::map<const Elf64_Shdr*, std::vector<char>> contents_;
};

}  // namespace caseprof::suites
