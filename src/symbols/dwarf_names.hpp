#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace caseprof::symbols {

// Spells a function from its scopes and parameter types the way the demangler would. GCC records no mangled
// name for what is local to a unit: static functions, anonymous namespaces, lambdas, and templates that use
// them.
class DwarfNames {
 public:
  // `language` applies if the declaration's own unit states none.
  std::string function_name(Dwarf_Die declaration, int language);
  // Whether it is a template or a member of one, in a unit that describes types.
  bool is_of_template(Dwarf_Die declaration);

 private:
  struct Parameters {
    std::string list;
    bool const_object = false;
  };

  const std::vector<Dwarf_Die>& children_of(Dwarf_Die parent);
  std::vector<Dwarf_Die> scopes_of(Dwarf_Die die);
  bool describes_types(Dwarf_Die unit);

  std::string own_name(Dwarf_Die die);
  bool add_template_argument(Dwarf_Die parameter, std::vector<std::string>& arguments);
  std::string signature(Dwarf_Die function);
  std::string scope_prefix(Dwarf_Die die);
  std::string class_name(Dwarf_Die type);
  std::optional<Dwarf_Die> lambda_operator(Dwarf_Die type);
  int lambda_number(Dwarf_Die closure);
  Parameters parameters_of(Dwarf_Die function);
  std::string type_name(std::optional<Dwarf_Die> type, const std::string& declarator = {});

  // Keyed by where an entry lies in memory, which is unique across files.
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
  std::unordered_map<const void*, bool> describes_types_;
  int steps_left_ = 0;  // for one name; ends the cycles of corrupt input
  int depth_ = 0;
};

}  // namespace caseprof::symbols
