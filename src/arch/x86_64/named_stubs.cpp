#include "symbols/stubs.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

#include "symbols/eh_frame_sections.hpp"
#include "text/demangle.hpp"

namespace caseprof::symbols {
namespace {

using NamedRanges = std::vector<RangeIndex<std::string>::Range>;

constexpr std::string_view endbr64 = "\xf3\x0f\x1e\xfa";
constexpr std::string_view bnd_prefix = "\xf2";
constexpr std::string_view jump_through_slot = "\xff\x25";
constexpr std::string_view jump_relative = "\xe9";
constexpr std::string_view jump_short = "\xeb";
constexpr std::string_view push_number = "h";         // 0x68
constexpr std::string_view load_number = "\x41\xbb";  // into r11d, which is mold's way

// Steps through machine code.
struct CodeReader {
  std::string_view rest;
  std::uint64_t address = 0;

  bool take(std::string_view bytes) {
    if (!rest.starts_with(bytes)) return false;
    rest.remove_prefix(bytes.size());
    address += bytes.size();
    return true;
  }

  template <typename Operand = std::int32_t>
  std::optional<std::int64_t> take_operand_of(std::string_view opcode) {
    Operand operand = 0;
    if (rest.size() < opcode.size() + sizeof operand || !take(opcode)) return std::nullopt;
    std::memcpy(&operand, rest.data(), sizeof operand);
    take(rest.substr(0, sizeof operand));
    return operand;
  }
};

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
      const auto type = ELF64_R_TYPE(relocation.r_info);
      const auto import = ELF64_R_SYM(relocation.r_info);
      if (type == R_X86_64_IRELATIVE) {
        names_[relocation.r_offset] = symbols_.name_at(relocation.r_addend);
      } else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && import < imports_.size()) {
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

// Linkers order and size their stubs differently, so each stub's own jump is decoded.
void add_stubs(std::string_view code, std::uint64_t address, const SlotNames& slots, NamedRanges& stubs) {
  for (std::size_t at = 0; at < code.size();) {
    CodeReader stub{code.substr(at), address + at};
    const bool is_branch_target = stub.take(endbr64);
    const bool is_numbered = stub.take_operand_of(load_number).has_value();
    stub.take(bnd_prefix);
    std::string_view name;
    std::size_t size = 16;
    if (const auto distance = stub.take_operand_of(jump_through_slot)) {
      name = slots.at(stub.address + *distance);
      if (!is_branch_target && !is_numbered && !stub.take(push_number)) size = 8;
    } else if (const auto index = stub.take_operand_of(push_number)) {
      name = slots.numbered(*index);  // the half of a stub that binds lazily
    }
    if (!name.empty()) stubs.push_back({address + at, address + at + size, std::string(name)});
    at += size;
  }
}

}  // namespace

RangeIndex<std::string> find_plt_stubs(const ElfFile& file, const SymbolTable& symbols) {
  const SlotNames slots(file, symbols);
  NamedRanges stubs;
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (const Elf64_Shdr* section = file.section(name)) {
      const auto code = file.read<char>(section);
      add_stubs({code.data(), code.size()}, section->sh_addr, slots, stubs);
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
  // Any four bytes are tried as an operand, so no instruction needs decoding.
  for (std::size_t at = 0; at + sizeof(std::int32_t) <= code.size(); ++at) {
    std::int32_t operand = 0;
    std::memcpy(&operand, code.data() + at, sizeof operand);
    const std::uint64_t target = function.address + at + sizeof operand + operand;
    const std::string_view slot = slots.at(target);
    const auto* stub = stubs.find(target);
    names_hook =
        names_hook || slot == hook || (stub != nullptr && stub->start == target && stub->value == hook);
    names_itself = names_itself || target == function.address ||
                   static_cast<std::uint64_t>(operand) == function.address ||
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
    CodeReader function{{code.data(), code.size()}, symbol.st_value};
    function.take(endbr64);
    auto distance = function.take_operand_of(jump_relative);
    if (!distance) distance = function.take_operand_of<std::int8_t>(jump_short);
    if (!distance) continue;
    const std::string_view name = symbols.name_at(symbol.st_value);
    const auto entry = names.emplace(function.address + *distance, name).first;
    if (entry->second != name) entry->second = {};  // a body that two functions share has neither's name
  }
  NamedRanges bodies;
  for (const auto& [start, name] : names) {
    bodies.push_back({start, start + function_size_from_eh_frame(file, start), std::string(name)});
  }
  return RangeIndex<std::string>(std::move(bodies));
}

}  // namespace caseprof::symbols
