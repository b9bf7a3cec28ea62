#include "symbols/stubs.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "arch/arch.hpp"
#include "symbols/eh_frame_sections.hpp"
#include "symbols/stub_code.hpp"
#include "text/demangle.hpp"

namespace caseprof::symbols {
namespace {

using NamedRanges = std::vector<RangeIndex<std::string>::Range>;

// Which function the loader puts in each slot of the global offset table.
class SlotNames {
 public:
  SlotNames(const ElfFile& file, const SymbolTable& symbols)
      : symbols_(symbols), plt_relocations_(file.read<Elf64_Rela>(file.section(".rela.plt"))) {
    if (const Elf64_Shdr* table = file.section_of_type(SHT_DYNSYM)) {
      imports_ = file.read<Elf64_Sym>(table);
      import_names_ = file.read<char>(file.linked_section(*table));
    }
    add(plt_relocations_);
    add(file.read<Elf64_Rela>(file.section(".rela.dyn")));
  }

  std::string_view at(std::uint64_t slot) const {
    const auto found = names_.find(slot);
    return found != names_.end() ? found->second : std::string_view();
  }
  std::string_view numbered(std::size_t index) const {
    return index < plt_relocations_.size() ? at(plt_relocations_[index].r_offset) : std::string_view();
  }

 private:
  void add(const std::vector<Elf64_Rela>& relocations) {
    for (const Elf64_Rela& relocation : relocations) {
      const auto type = static_cast<std::uint32_t>(ELF64_R_TYPE(relocation.r_info));
      const auto import = ELF64_R_SYM(relocation.r_info);
      if (type == arch::indirect_relocation) {
        names_[relocation.r_offset] = symbols_.name_at(relocation.r_addend);
      } else if (arch::fills_address_slot(type) && import < imports_.size()) {
        names_[relocation.r_offset] = string_at(import_names_, imports_[import].st_name);
      }
    }
  }

  const SymbolTable& symbols_;
  std::vector<Elf64_Rela> plt_relocations_;
  std::vector<Elf64_Sym> imports_;
  std::vector<char> import_names_;
  std::unordered_map<std::uint64_t, std::string_view> names_;
};

}  // namespace

RangeIndex<std::string> find_plt_stubs(const ElfFile& file, const SymbolTable& symbols) {
  const SlotNames slots(file, symbols);
  NamedRanges stubs;
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (const Elf64_Shdr* section = file.section(name)) {
      const auto code = file.read<char>(section);
      for (const PltEntry& entry : decode_plt({code.data(), code.size()}, section->sh_addr)) {
        const std::string_view target = entry.index ? slots.numbered(*entry.index) : slots.at(entry.slot);
        if (!target.empty()) stubs.push_back({entry.start, entry.end, std::string(target)});
      }
    }
  }
  return RangeIndex<std::string>(std::move(stubs));
}

bool calls_entry_hook(const ElfFile& file, const SymbolTable& symbols, const DefinedFunction& function) {
  constexpr std::string_view hook = "__cyg_profile_func_enter";
  const auto segment = std::ranges::find_if(file.segments(), [&function](const Elf64_Phdr& each) {
    return each.p_type == PT_LOAD && function.address - each.p_vaddr < each.p_filesz;
  });
  if (segment == file.segments().end()) return false;
  const auto code = file.read<char>(function.address - segment->p_vaddr + segment->p_offset, function.size);
  const SlotNames slots(file, symbols);
  const RangeIndex<std::string> stubs = find_plt_stubs(file, symbols);
  bool names_hook = false;
  bool names_itself = false;  // which one that only has an instrumented function inlined does not
  for (const std::uint64_t target : addresses_named_by({code.data(), code.size()}, function.address)) {
    const std::string_view slot = slots.at(target);
    const auto* stub = stubs.find(target);
    names_hook =
        names_hook || slot == hook || (stub != nullptr && stub->start == target && stub->value == hook);
    names_itself = names_itself || target == function.address ||
                   (!slot.empty() && text::readable_name(slot) == function.name);
  }
  return names_hook && names_itself;
}

RangeIndex<std::string> find_vdso_bodies(const ElfFile& file, const SymbolTable& symbols) {
  const Elf64_Shdr* text = file.section(".text");
  if (text == nullptr) return {};
  std::map<std::uint64_t, std::string_view> names;
  for (const Elf64_Sym& symbol : symbols.symbols()) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    const auto code = file.read<char>(symbol.st_value - text->sh_addr + text->sh_offset, symbol.st_size);
    const auto body = jump_at_start({code.data(), code.size()}, symbol.st_value);
    if (!body) continue;
    const std::string_view name = symbols.name_at(symbol.st_value);
    const auto entry = names.emplace(*body, name).first;
    if (entry->second != name) entry->second = {};  // a body that two functions share has neither's name
  }
  NamedRanges bodies;
  for (const auto& [start, name] : names) {
    bodies.push_back({start, start + function_size_from_eh_frame(file, start), std::string(name)});
  }
  return RangeIndex<std::string>(std::move(bodies));
}

}  // namespace caseprof::symbols
