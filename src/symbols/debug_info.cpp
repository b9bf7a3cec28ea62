#include "symbols/debug_info.hpp"

#include <algorithm>
#include <set>

#include "arch/arch.hpp"
#include "symbols/die.hpp"
#include "text/demangle.hpp"

namespace caseprof::symbols {
namespace {

RangeIndex<bool> code_ranges(const ElfFile& object) {
  std::vector<RangeIndex<bool>::Range> ranges;
  for (const Elf64_Shdr& section : object.sections()) {
    if ((section.sh_flags & SHF_EXECINSTR) != 0)
      ranges.push_back({section.sh_addr, section.sh_addr + section.sh_size});
  }
  for (const Elf64_Phdr& segment : object.segments()) {
    if (object.sections().empty() && segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      ranges.push_back({segment.p_vaddr, segment.p_vaddr + segment.p_memsz});
    }
  }
  return RangeIndex<bool>(std::move(ranges));
}

bool may_hold_functions(int tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
         tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_module;
}

void collect_inlined_calls(Dwarf_Die& scope, int depth, std::vector<RangeIndex<Dwarf_Die>::Range>& calls) {
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) {
      for_each_range(child, [&](std::uint64_t start, std::uint64_t end) {
        calls.push_back({start, end, child});
      });
    } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
               depth < max_die_depth) {
      collect_inlined_calls(child, depth + 1, calls);
    }
  });
}

// A call is recorded by the address that follows it.
std::optional<Dwarf_Die> find_callee(Dwarf_Die scope, std::uint64_t address, int depth) {
  std::optional<Dwarf_Die> callee;
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (callee || tag == DW_TAG_subprogram) return;
    if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) {
      if (depth < max_die_depth && dwarf_haspc(&child, address) > 0)
        callee = find_callee(child, address, depth + 1);
      return;
    }
    const bool is_standard = tag == DW_TAG_call_site;
    Dwarf_Attribute attribute;
    Dwarf_Addr after = 0;
    dwarf_formaddr(dwarf_attr(&child, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc, &attribute), &after);
    if (after - address - 1 < arch::direct_call_size)
      callee = die_reference(child, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin);
  });
  return callee;
}

// GCC splits a function in two and may then inline one half into the other, as a call made at its own
// declaration.
bool is_rejoined_part(Dwarf_Die call, Dwarf_Die caller) {
  return declaration_of(call).addr == declaration_of(caller).addr &&
         die_number(call, DW_AT_call_line) == die_number(call, DW_AT_decl_line) &&
         die_number(call, DW_AT_call_column) == die_number(call, DW_AT_decl_column);
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& object, std::unique_ptr<DwarfImage> image,
                     std::unique_ptr<DwarfImage> shared, SplitUnits split_units, const SymbolTable& symbols)
    : shared_(std::move(shared)),
      image_(std::move(image)),
      symbols_(symbols),
      split_units_(std::move(split_units)),
      code_(code_ranges(object)) {
  if (shared_) dwarf_setalt(image_->dwarf(), shared_->dwarf());
  // libdw's own search needs .debug_aranges, which clang does not write.
  std::vector<RangeIndex<std::size_t>::Range> ranges;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  int status = 0;
  while ((status = dwarf_get_units(image_->dwarf(), unit, &unit, nullptr, nullptr, &die, nullptr)) == 0) {
    if (die.addr == nullptr || dwarf_tag(&die) == DW_TAG_invalid) {
      damaged_ = true;
      continue;
    }
    const std::size_t before = ranges.size();
    for_each_range(die, [&](std::uint64_t start, std::uint64_t end) {
      if (is_code(start, end)) ranges.push_back({start, end, units_.size()});
    });
    if (ranges.size() != before) units_.push_back({.die = die});
  }
  if (status < 0 || unit == nullptr) damaged_ = true;
  unit_ranges_ = RangeIndex<std::size_t>(std::move(ranges));
}

// Linkers move what they discard to address 0, 1 or -1, keeping its length.
bool DebugInfo::is_code(std::uint64_t start, std::uint64_t end) const {
  return start > 1 && code_.find(start) != nullptr && code_.find(end - 1) != nullptr;
}

bool DebugInfo::index(Unit& unit) {
  if (std::exchange(unit.indexed, true)) return !unit.lacks_split_unit;
  std::uint8_t type = 0;
  dwarf_cu_info(unit.die.cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
  auto root = type == DW_UT_skeleton ? split_units_.join(*image_, unit.die) : unit.die;
  if (!root) {
    unit.lacks_split_unit = true;
    missing_split_file_ = SplitUnits::recorded_path(unit.die);
    return false;
  }
  DieRanges functions;
  collect_functions(unit, *root, 0, functions);
  unit.functions = RangeIndex<Dwarf_Die>(std::move(functions));
  return true;
}

// Without its entries, a line could be that of an inlined function, and be shown under its caller's name.
DebugInfo::Unit* DebugInfo::unit_at(std::uint64_t address) {
  const auto* range = unit_ranges_.find(address);
  return range != nullptr && index(units_[range->value]) ? &units_[range->value] : nullptr;
}

void DebugInfo::collect_functions(Unit& unit, Dwarf_Die& scope, int depth, DieRanges& functions) {
  const bool whole = for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (!may_hold_functions(tag)) return;
    if (tag == DW_TAG_subprogram) {
      if (dwarf_hasattr(&child, DW_AT_declaration) != 0) return;
      for_each_range(child, [&](std::uint64_t start, std::uint64_t end) {
        if (is_code(start, end)) {
          functions.push_back({start, end, child});
          unit.code_of_declaration.emplace(declaration_of(child).addr, start);
        } else if (start <= 1) {
          unit.discarded_up_to = std::max(unit.discarded_up_to, end + 1);
        }
      });
    }
    if (depth < max_die_depth) collect_functions(unit, child, depth + 1, functions);
  });
  if (!whole) damaged_ = true;
}

const RangeIndex<Dwarf_Die>& DebugInfo::calls_inlined_in(Dwarf_Die function) {
  const auto [entry, is_new] = inlined_calls_.try_emplace(function.addr);
  if (is_new) {
    DieRanges calls;
    collect_inlined_calls(function, 0, calls);
    entry->second = RangeIndex<Dwarf_Die>(std::move(calls));
  }
  return entry->second;
}

// A template's symbol has its types as the template wrote them, which the entries do not tell. Where those
// lack the symbol, a copy that is not inlined goes by the entries too, or it would have two names.
bool DebugInfo::is_spelled_from_types(Dwarf_Die function) {
  return dwarf_hasattr_integrate(&function, DW_AT_linkage_name) == 0 &&
         dwarf_hasattr_integrate(&function, DW_AT_MIPS_linkage_name) == 0 &&
         spelling_.is_of_template(declaration_of(function));
}

const std::string& DebugInfo::name_of(Unit& unit, Dwarf_Die function) {
  const Dwarf_Die declaration = declaration_of(function);
  const auto [entry, is_new] = names_.try_emplace(declaration.addr);
  std::string& name = entry->second;
  if (!is_new) return name;
  std::string_view symbol = die_text(function, DW_AT_linkage_name);
  if (symbol.empty()) symbol = die_text(function, DW_AT_MIPS_linkage_name);
  if (is_spelled_from_types(function)) {
    symbol = {};
  } else if (!text::is_mangled(symbol)) {
    // The symbol of a copy that was not inlined, unless the linker merged that with another function.
    const auto copy = unit.code_of_declaration.find(declaration.addr);
    symbol = copy != unit.code_of_declaration.end() ? symbols_.name_at(copy->second) : std::string_view();
    const std::string_view own = die_text(function, DW_AT_name);
    const std::string copy_name = text::readable_name(symbol);
    if (copy_name.find(own.substr(0, own.find('<'))) == std::string::npos && !own.ends_with(copy_name))
      symbol = {};
  }
  name = symbol.empty() ? spelling_.function_name(declaration, dwarf_srclang(&unit.die))
                        : text::readable_name(symbol);
  return name;
}

const std::string& DebugInfo::path_of(Unit& unit, const char* file) {
  const auto [entry, is_new] = paths_.try_emplace(file);
  if (is_new && file != nullptr) {
    // libdw has already put the unit's folder before the files that lie directly in it.
    const std::string folder(die_text(unit.die, DW_AT_comp_dir));
    const bool has_folder = std::string_view(file).starts_with(folder + '/');
    entry->second = (std::filesystem::path(has_folder ? "" : folder) / file).lexically_normal().string();
  }
  return entry->second;
}

void DebugInfo::place_at_call(Unit& unit, Dwarf_Die call, SourceFrame& frame) {
  Dwarf_Files* files = nullptr;
  const auto file = die_number(call, DW_AT_call_file);
  if (!file || dwarf_getsrcfiles(&unit.die, &files, nullptr) != 0) return;
  frame.file = path_of(unit, dwarf_filesrc(files, *file, nullptr, nullptr));
  frame.line = static_cast<std::uint32_t>(die_number(call, DW_AT_call_line).value_or(0));
}

void DebugInfo::place_at_address(Unit& unit, std::uint64_t address, SourceFrame& frame) {
  if (address < unit.discarded_up_to || dwarf_hasattr(&unit.die, DW_AT_stmt_list) == 0) return;
  Dwarf_Lines* lines = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(&unit.die, &lines, &count) != 0) damaged_ = true;
  Dwarf_Line* row = dwarf_getsrc_die(&unit.die, address);
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return;
  frame.file = path_of(unit, dwarf_linesrc(row, nullptr, nullptr));
  frame.line = static_cast<std::uint32_t>(line);
}

std::vector<SourceFrame> DebugInfo::frames_at(std::uint64_t address, const std::string& function) {
  Unit* const found = unit_at(address);
  if (found == nullptr) return {};
  Unit& unit = *found;
  std::vector<SourceFrame> frames{{.function = function}};
  if (const auto* scope = unit.functions.find(address)) {
    if (function.empty() || (function.find('<') != function.npos && is_spelled_from_types(scope->value)))
      frames.back().function = name_of(unit, scope->value);
    while (const auto* call = calls_inlined_in(scope->value).find(address)) {
      if (!is_rejoined_part(call->value, scope->value)) {
        place_at_call(unit, call->value, frames.back());
        const std::string& name = name_of(unit, call->value);
        if (name.empty()) return frames;
        frames.push_back({.function = name});
      }
      scope = call;
    }
  }
  place_at_address(unit, address, frames.back());
  return frames;
}

SourceFrame DebugInfo::at_declaration(Unit& unit, Dwarf_Die function) {
  SourceFrame frame{name_of(unit, function)};
  // dwarf_decl_file refuses the file numbered 0, which is the unit's own from DWARF 5 on.
  const char* file = dwarf_decl_file(&function);
  if (file == nullptr && die_number(function, DW_AT_decl_file) == 0) file = dwarf_diename(&unit.die);
  frame.file = path_of(unit, file);
  frame.line = static_cast<std::uint32_t>(die_number(function, DW_AT_decl_line).value_or(0));
  return frame;
}

std::string DebugInfo::file_of_function_at(std::uint64_t address) {
  Unit* const unit = unit_at(address);
  const auto* scope = unit != nullptr ? unit->functions.find(address) : nullptr;
  return scope != nullptr ? at_declaration(*unit, scope->value).file : "";
}

std::optional<SourceFrame> DebugInfo::callee_at(std::uint64_t address) {
  Unit* const unit = unit_at(address);
  const auto* scope = unit != nullptr ? unit->functions.find(address) : nullptr;
  const auto callee = scope != nullptr ? find_callee(scope->value, address, 0) : std::nullopt;
  return callee ? std::optional(at_declaration(*unit, *callee)) : std::nullopt;
}

std::vector<std::string> DebugInfo::inlined_functions() {
  std::set<std::string_view> names;
  for (Unit& unit : units_) {
    if (!index(unit)) continue;
    // Damaged entries may share their children.
    std::set<const void*> seen;
    for (DieRanges scopes = unit.functions.ranges(); !scopes.empty();) {
      Dwarf_Die scope = scopes.back().value;
      scopes.pop_back();
      if (!seen.insert(scope.addr).second) continue;
      if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) names.insert(name_of(unit, scope));
      collect_inlined_calls(scope, 0, scopes);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace caseprof::symbols
