#include "symbols/dwarf_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "symbols/die.hpp"
#include "text/demangle.hpp"

namespace caseprof::symbols {
namespace {

constexpr int steps_per_name = 5000;

// A step into a part of a name. Damaged entries may refer to themselves, and each step takes stack.
class Step {
 public:
  Step(int& steps_left, int& depth) : depth_(depth) {
    constexpr int deepest = 250;
    steps_left = ++depth > deepest ? -1 : steps_left - 1;
  }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() { --depth_; }

 private:
  int& depth_;
};

bool is_class(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

bool is_cpp(int language) {
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

// GCC's words for the integer types, in the demangler's order.
std::string respelled(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> spellings = {{
      {"long long unsigned int", "unsigned long long"},
      {"long unsigned int", "unsigned long"},
      {"short unsigned int", "unsigned short"},
      {"__int128 unsigned", "unsigned __int128"},
      {"long long int", "long long"},
      {"long int", "long"},
      {"short int", "short"},
  }};
  std::string text(name);
  for (const auto& [from, to] : spellings) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

// Zero unless it is a template's name.
std::size_t start_of_arguments(std::string_view name) {
  if (!name.ends_with('>') || name.ends_with("=>")) return 0;
  // "operator<< <int>"
  const std::size_t start = name.starts_with("operator<") ? name.find(" <") + 1 : name.find('<');
  return start != name.npos ? start : 0;
}

std::string literal(const std::string& type, std::uint64_t value) {
  if (type == "bool") return value != 0 ? "true" : "false";
  if (type == "int") return std::to_string(static_cast<std::int32_t>(value));
  if (type == "long") return fmt::format("{}l", static_cast<std::int64_t>(value));
  if (type == "unsigned int") return fmt::format("{}u", value);
  return type == "unsigned long" ? fmt::format("{}ul", value) : fmt::format("({}){}", type, value);
}

std::optional<Dwarf_Die> type_of(Dwarf_Die die) {
  die = declaration_of(die);
  return die_reference(die, DW_AT_type);
}

// A parameter's own `const` is no part of the function's type.
std::optional<Dwarf_Die> unqualified(std::optional<Dwarf_Die> type) {
  for (int step = 0; type && step < max_die_depth; ++step) {
    const int tag = dwarf_tag(&*type);
    if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type && tag != DW_TAG_typedef) break;
    const auto inner = type_of(*type);
    Dwarf_Die named = inner.value_or(*type);
    if (tag == DW_TAG_typedef && is_class(dwarf_tag(&named)) && die_text(named, DW_AT_name).empty()) break;
    type = inner;
  }
  return type;
}

bool points_to_const(Dwarf_Die parameter) {
  auto type = unqualified(type_of(parameter));
  if (type) type = type_of(*type);
  return type && dwarf_tag(&*type) == DW_TAG_const_type;
}

auto source_position(Dwarf_Die die) {
  return std::tuple(die_number(die, DW_AT_decl_line), die_number(die, DW_AT_decl_column),
                    dwarf_dieoffset(&die));
}

}  // namespace

std::string DwarfNames::function_name(Dwarf_Die declaration, int language) {
  steps_left_ = steps_per_name;
  const std::string_view name = die_text(declaration, DW_AT_name);
  std::vector<Dwarf_Die> scopes = scopes_of(declaration);
  if (name.empty() || scopes.empty()) return std::string(name);
  if (const int own = dwarf_srclang(&scopes.front()); own > 0) language = own;
  if (language == DW_LANG_Rust) return scope_prefix(declaration).append(name);
  if (!is_cpp(language)) return std::string(name);

  // The demangler gives a template's return type, unless it is a constructor.
  const auto result = type_of(declaration);
  const bool is_template = start_of_arguments(name) != 0;
  const bool is_constructor =
      die_text(scopes.back(), DW_AT_name).starts_with(name.substr(0, name.find('<'))) && !result;
  const bool has_result = is_template && !is_constructor && describes_types(scopes.front());
  return (has_result ? type_name(result) + " " : "") + signature(declaration);
}

bool DwarfNames::is_of_template(Dwarf_Die declaration) {
  std::vector<Dwarf_Die> scopes = scopes_of(declaration);
  if (scopes.empty() || dwarf_srclang(&scopes.front()) == DW_LANG_Rust || !describes_types(scopes.front()))
    return false;
  scopes.front() = declaration;
  return std::ranges::any_of(
      scopes, [](Dwarf_Die scope) { return start_of_arguments(die_text(scope, DW_AT_name)) != 0; });
}

// False if the entry does not tell it.
bool DwarfNames::add_template_argument(Dwarf_Die parameter, std::vector<std::string>& arguments) {
  const int tag = dwarf_tag(&parameter);
  if (tag == DW_TAG_GNU_template_parameter_pack) {
    return std::ranges::all_of(children_of(parameter),
                               [&](Dwarf_Die each) { return add_template_argument(each, arguments); });
  }
  if (tag == DW_TAG_template_type_parameter) arguments.push_back(type_name(type_of(parameter)));
  if (tag != DW_TAG_template_value_parameter) return tag != DW_TAG_GNU_template_template_param;
  const auto value = die_number(parameter, DW_AT_const_value);
  if (value) arguments.push_back(literal(type_name(unqualified(type_of(parameter))), *value));
  return value.has_value();
}

// GCC's own text for a template's arguments leaves out defaults, and has lambdas and `const` its own way.
std::string DwarfNames::own_name(Dwarf_Die die) {
  const std::string_view name = die_text(die, DW_AT_name);
  const std::size_t start = start_of_arguments(name);
  std::vector<std::string> arguments;
  if (start == 0 ||
      !std::ranges::all_of(children_of(die),
                           [&](Dwarf_Die child) { return add_template_argument(child, arguments); }) ||
      arguments.empty() || steps_left_ < 0)
    return respelled(name);
  return fmt::format("{}<{}{}>", name.substr(0, start), fmt::join(arguments, ", "),
                     arguments.back().ends_with('>') ? " " : "");
}

const std::vector<Dwarf_Die>& DwarfNames::children_of(Dwarf_Die parent) {
  const auto entry = children_.try_emplace(parent.addr);
  std::vector<Dwarf_Die>& children = entry.first->second;
  if (entry.second) for_each_child(parent, [&](Dwarf_Die& child) { children.push_back(child); });
  return children;
}

// From the unit down to the parent. Entries have no link to their parent, but each lies before its children.
std::vector<Dwarf_Die> DwarfNames::scopes_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> scopes;
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return {};
  while (scope.addr != die.addr) {
    const std::vector<Dwarf_Die>& children = children_of(scope);
    const auto after = std::partition_point(children.begin(), children.end(),
                                            [&](const Dwarf_Die& child) { return child.addr <= die.addr; });
    if (after == children.begin() || scopes.size() == max_die_depth) return {};
    scopes.push_back(scope);
    scope = *(after - 1);
  }
  return scopes;
}

// With -g1 a function seems to have no parameters, whatever it takes.
bool DwarfNames::describes_types(Dwarf_Die unit) {
  const auto entry = describes_types_.try_emplace(unit.addr);
  if (entry.second) {
    const std::vector<Dwarf_Die>& children = children_of(unit);
    entry.first->second = std::any_of(children.begin(), children.end(), [](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      return tag == DW_TAG_base_type || tag == DW_TAG_imported_unit || dwarf_hasattr(&child, DW_AT_type) != 0;
    });
  }
  return entry.first->second;
}

std::string DwarfNames::signature(Dwarf_Die function) {
  const std::string_view mangled = die_text(function, DW_AT_linkage_name);
  if (mangled.starts_with("_Z")) return text::readable_name(mangled);
  std::string name = own_name(function);
  const std::vector<Dwarf_Die> scopes = scopes_of(function);
  // Visible to other units, yet not mangled: `main`, or extern "C".
  const bool is_c =
      scopes.size() == 1 && dwarf_hasattr(&function, DW_AT_external) != 0 && !name.ends_with('>');
  if (is_c || scopes.empty()) return name;
  name = scope_prefix(function) + name;
  if (!describes_types(scopes.front())) return name;
  const Parameters parameters = parameters_of(function);
  return fmt::format("{}({}){}", name, parameters.list, parameters.const_object ? " const" : "");
}

std::string DwarfNames::scope_prefix(Dwarf_Die die) {
  const Step step(steps_left_, depth_);
  if (steps_left_ < 0) return {};
  std::vector<Dwarf_Die> scopes = scopes_of(die);
  for (; scopes.size() > 1; scopes.pop_back()) {
    Dwarf_Die scope = declaration_of(scopes.back());
    const int tag = dwarf_tag(&scope);
    if (tag == DW_TAG_subprogram) return signature(scope) + "::";
    if (is_class(tag)) return class_name(scope) + "::";
    if (tag == DW_TAG_namespace) {
      const std::string_view name = die_text(scope, DW_AT_name);
      return fmt::format("{}{}::", scope_prefix(scope), name.empty() ? "(anonymous namespace)" : name);
    }
  }
  return {};
}

std::string DwarfNames::class_name(Dwarf_Die type) {
  if (const auto call = lambda_operator(type)) {
    return fmt::format("{}{{lambda({})#{}}}", scope_prefix(type), parameters_of(*call).list,
                       lambda_number(type));
  }
  const std::string_view name = die_text(type, DW_AT_name);
  return scope_prefix(type) + (name.empty() ? "{unnamed type}" : own_name(type));
}

std::optional<Dwarf_Die> DwarfNames::lambda_operator(Dwarf_Die type) {
  if (!is_class(dwarf_tag(&type)) || !die_text(type, DW_AT_name).empty()) return std::nullopt;
  for (Dwarf_Die member : children_of(type)) {
    if (die_text(member, DW_AT_name).starts_with("operator()")) return member;
  }
  return std::nullopt;
}

// Lambdas count from 1 within their function, in the order of the source.
int DwarfNames::lambda_number(Dwarf_Die closure) {
  std::vector<Dwarf_Die> scopes = scopes_of(closure);
  while (!scopes.empty() && dwarf_tag(&scopes.back()) == DW_TAG_lexical_block) scopes.pop_back();
  if (scopes.empty()) return 1;
  int number = 1;
  for (std::vector<Dwarf_Die> pending{scopes.back()}; !pending.empty();) {
    const std::vector<Dwarf_Die>& children = children_of(pending.back());
    pending.pop_back();
    for (Dwarf_Die child : children) {
      if (dwarf_tag(&child) == DW_TAG_lexical_block) pending.push_back(child);
      if (lambda_operator(child) && source_position(child) < source_position(closure)) ++number;
    }
  }
  return number;
}

DwarfNames::Parameters DwarfNames::parameters_of(Dwarf_Die function) {
  Parameters parameters;
  const auto append = [&](const std::string& type) {
    parameters.list += (parameters.list.empty() ? "" : ", ") + type;
  };
  const auto add = [&](Dwarf_Die parameter) {
    const int tag = dwarf_tag(&parameter);
    if (tag == DW_TAG_unspecified_parameters) append("...");
    if (tag != DW_TAG_formal_parameter) return;
    if (dwarf_hasattr_integrate(&parameter, DW_AT_artificial) == 0) {
      append(type_name(unqualified(type_of(parameter))));
    } else if (points_to_const(parameter)) {
      parameters.const_object = true;
    }
  };
  for (Dwarf_Die child : children_of(function)) {
    if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) for_each_child(child, add);
    add(child);
  }
  return parameters;
}

// `declarator` is what follows the type: the "*" of "char*".
std::string DwarfNames::type_name(std::optional<Dwarf_Die> type, const std::string& declarator) {
  if (!type) return "void" + declarator;
  const Step step(steps_left_, depth_);
  if (steps_left_ < 0) return "?";
  Dwarf_Die die = declaration_of(*type);
  const auto inner = die_reference(die, DW_AT_type);
  switch (dwarf_tag(&die)) {
    case DW_TAG_pointer_type:
      return type_name(inner, "*" + declarator);
    case DW_TAG_reference_type:
      return type_name(inner, "&" + declarator);
    case DW_TAG_rvalue_reference_type:
      return type_name(inner, "&&" + declarator);
    case DW_TAG_const_type:
      return type_name(inner, declarator.starts_with(" const") ? declarator : " const" + declarator);
    case DW_TAG_volatile_type:
      return type_name(inner, " volatile" + declarator);
    case DW_TAG_restrict_type:
      return type_name(inner, declarator);
    case DW_TAG_typedef: {
      // An unnamed class goes by the name of its typedef.
      Dwarf_Die named = inner.value_or(die);
      const bool names_it = is_class(dwarf_tag(&named)) && die_text(named, DW_AT_name).empty();
      return names_it && !lambda_operator(named) ? class_name(die) + declarator
                                                 : type_name(inner, declarator);
    }
    case DW_TAG_subroutine_type:
      return fmt::format("{} ({})({})", type_name(inner), declarator, parameters_of(die).list);
    case DW_TAG_array_type:
      return fmt::format("{} ({}) []", type_name(inner), declarator);
    case DW_TAG_ptr_to_member_type:
      return type_name(
          inner, fmt::format(" {}::*{}", type_name(die_reference(die, DW_AT_containing_type)), declarator));
    default:
      return class_name(die) + declarator;
  }
}

}  // namespace caseprof::symbols
