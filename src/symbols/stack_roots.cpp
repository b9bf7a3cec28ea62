#include "symbols/stack_roots.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "symbols/elf_file.hpp"

namespace caseprof::symbols {
namespace {

// Where a goroutine or a thread of Go starts, and where one moves to its thread's or its signal stack.
constexpr auto go_roots = std::to_array<std::string_view>(
    {"runtime.goexit", "runtime.mstart", "runtime.rt0_go", "runtime.clone", "runtime.mcall",
     "runtime.systemstack", "runtime.morestack", "runtime.asmcgocall", "runtime.sigtramp"});
constexpr std::string_view boost_context_root = "make_fcontext";

}  // namespace

std::vector<StackRoot> find_stack_roots(const ElfFile& file) {
  const Elf64_Shdr* table = file.section_of_type(SHT_SYMTAB);
  if (table == nullptr) table = file.section_of_type(SHT_DYNSYM);
  if (table == nullptr) return {};
  const std::vector<char> names = file.read<char>(file.linked_section(*table));
  std::vector<StackRoot> roots;
  for (const Elf64_Sym& symbol : file.read<Elf64_Sym>(table)) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= names.size()) continue;
    if (names[symbol.st_name] != 'r' && names[symbol.st_name] != 'm') continue;  // spares measuring the rest
    std::string_view name = string_at(names, symbol.st_name);
    name = name.substr(0, name.find(".abi0"));
    if (name == boost_context_root || std::ranges::count(go_roots, name) > 0)
      roots.push_back({symbol.st_value, symbol.st_value + symbol.st_size, name == boost_context_root});
  }
  return roots;
}

}  // namespace caseprof::symbols
