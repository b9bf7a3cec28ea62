#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/dwarf_image.hpp"
#include "symbols/dwarf_names.hpp"
#include "symbols/object_file.hpp"
#include "symbols/range_index.hpp"
#include "symbols/split_units.hpp"
#include "symbols/symbol_table.hpp"

namespace caseprof::symbols {

// Lines and inlined calls from DWARF. Units are indexed when first asked about. Not for several threads at
// once.
class DebugInfo {
 public:
  // `shared` is the dwz file that `image` refers to, or null. `symbols` must outlive this.
  DebugInfo(const ElfFile& object, std::unique_ptr<DwarfImage> image, std::unique_ptr<DwarfImage> shared,
            SplitUnits split_units, const SymbolTable& symbols);

  // Outermost first; empty if nothing is known. `function` names the first, unless it is empty.
  std::vector<SourceFrame> frames_at(std::uint64_t address, const std::string& function);

  // For code of several functions, whose lines could be any one's: where the first of them is declared.
  std::string file_of_function_at(std::uint64_t address);
  // What the call instruction at `address` names, at its declaration. Nothing for a call through a pointer.
  std::optional<SourceFrame> callee_at(std::uint64_t address);

  // The names of all functions that are inlined somewhere, each once.
  std::vector<std::string> inlined_functions();

  // What the lookups so far have met.
  bool damaged() const { return damaged_; }
  const std::string& missing_split_file() const { return missing_split_file_; }

 private:
  struct Unit {
    Dwarf_Die die;  // with split DWARF, the skeleton
    bool indexed = false;
    RangeIndex<Dwarf_Die> functions;
    std::unordered_map<const void*, std::uint64_t> code_of_declaration;
    std::uint64_t discarded_up_to =
        0;  // the lines of discarded functions lie over real code below this address
    bool lacks_split_unit = false;
  };
  using DieRanges = std::vector<RangeIndex<Dwarf_Die>::Range>;

  bool is_code(std::uint64_t start, std::uint64_t end) const;
  // False if its entries are missing.
  bool index(Unit& unit);
  Unit* unit_at(std::uint64_t address);
  SourceFrame at_declaration(Unit& unit, Dwarf_Die function);
  void collect_functions(Unit& unit, Dwarf_Die& scope, int depth, DieRanges& functions);
  const RangeIndex<Dwarf_Die>& calls_inlined_in(Dwarf_Die function);
  bool is_spelled_from_types(Dwarf_Die function);
  const std::string& name_of(Unit& unit, Dwarf_Die function);
  const std::string& path_of(Unit& unit, const char* file);
  void place_at_call(Unit& unit, Dwarf_Die call, SourceFrame& frame);
  void place_at_address(Unit& unit, std::uint64_t address, SourceFrame& frame);

  std::unique_ptr<DwarfImage> shared_;
  std::unique_ptr<DwarfImage> image_;
  const SymbolTable& symbols_;
  SplitUnits split_units_;
  RangeIndex<bool> code_;
  std::vector<Unit> units_;
  RangeIndex<std::size_t> unit_ranges_;
  DwarfNames spelling_;
  std::unordered_map<const void*, RangeIndex<Dwarf_Die>> inlined_calls_;
  std::unordered_map<const void*, std::string> names_;
  std::unordered_map<const char*, std::string> paths_;
  bool damaged_ = false;
  std::string missing_split_file_;
};

}  // namespace caseprof::symbols
