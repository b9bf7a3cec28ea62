#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

struct Elf;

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
  struct Section {
    std::string_view name;
    std::uint32_t type = 0;
    std::uint32_t link = 0;
    std::uint64_t address = 0;
    bool is_code = false;
    std::string_view bytes;
  };

  std::string_view string_at(const Section& table, std::uint64_t offset) const;
  template <typename Visit>
  void for_each_symbol(std::uint32_t table_type, Visit visit) const;

  os::Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::vector<Section> sections_;  // by section index
};

}  // namespace caseprof::suites
