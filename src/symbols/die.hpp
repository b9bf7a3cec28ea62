#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>

// Reading one DWARF entry, with absence and damage both giving "nothing".
namespace caseprof::symbols {

// Deeper nesting or longer chains of references than this come only from corruption.
constexpr int max_die_depth = 200;

inline std::string_view die_text(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

inline std::optional<std::uint64_t> die_number(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) != 0) return std::nullopt;
  return value;
}

inline std::optional<Dwarf_Die> die_reference(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&die, name, &attribute), &target) == nullptr) return std::nullopt;
  return target;
}

// The entry that declares what `die` defines or is an instance of; it alone stands in the right scope.
inline Dwarf_Die declaration_of(Dwarf_Die die) {
  for (int step = 0; step < max_die_depth; ++step) {
    auto next = die_reference(die, DW_AT_abstract_origin);
    if (!next) next = die_reference(die, DW_AT_specification);
    if (!next) next = die_reference(die, DW_AT_signature);
    if (!next) break;
    die = *next;
  }
  return die;
}

// False if the list is damaged.
template <typename Visit>
bool for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  int status = dwarf_child(&parent, &child);
  for (; status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
  return status > 0;
}

template <typename Visit>
void for_each_range(Dwarf_Die& die, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    if (start < end) visit(start, end);
  }
}

}  // namespace caseprof::symbols
