#include "text/demangle.hpp"

#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>

#include "text/rust_names.hpp"

namespace caseprof::text {
namespace {

bool is_clone_suffix(std::string_view word) {
  static constexpr std::array<std::string_view, 11> kinds = {"cold",   "isra",        "constprop",  "part",
                                                             "llvm",   "lto_priv",    "localalias", "__uniq",
                                                             "__part", "specialized", "clone"};
  return std::find(kinds.begin(), kinds.end(), word) != kinds.end();
}

bool is_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<std::string> take(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> owned(allocated, &std::free);
  return owned ? std::optional<std::string>(owned.get()) : std::nullopt;
}

// As libstdc++'s demangler has it, so that a type reads alike whichever of the two was needed.
std::string in_gnu_style(std::string name) {
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '(') ++depth;
    if (name[at] == ')') --depth;
    if (depth == 0 && name.compare(at, 10, " requires ") == 0) name.resize(at);
  }
  for (std::size_t at = 0; (at = name.find(">>", at)) != std::string::npos; ++at) {
    const bool is_operator = std::string_view(name).substr(0, at).ends_with("operator") ||
                             (at > 1 && name[at - 2] != '>' && name[at - 1] == ' ' && name[at + 2] == ' ');
    if (!is_operator) name.insert(at + 1, " ");
  }
  return name;
}

// libstdc++'s demangler gives the spellings that stored results have. It does not know what C++20 added.
std::optional<std::string> demangled(const std::string& symbol) {
  if (symbol.starts_with("_R")) return take(llvm::rustDemangle(symbol.substr(0, symbol.find('.'))));
  if (const auto legacy = legacy_rust_symbol(symbol)) {
    if (const auto path = take(llvm::itaniumDemangle(*legacy))) return without_rust_hashes(*path);
  }
  if (auto name = take(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr))) return name;
  const auto name = take(llvm::itaniumDemangle(symbol));
  return name ? std::optional(in_gnu_style(*name)) : std::nullopt;
}

}  // namespace

std::string_view without_suffixes(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find('@', 1));
  // Other dots stay: they are part of the name in Go and in OpenMP's `main._omp_fn.0`.
  for (std::string_view rest = symbol;;) {
    const std::size_t dot = rest.rfind('.');
    if (dot == std::string_view::npos || dot == 0) return symbol;
    const std::string_view word = rest.substr(dot + 1);
    rest = rest.substr(0, dot);
    if (is_clone_suffix(word)) {
      symbol = rest;
    } else if (!is_number(word)) {
      return symbol;
    }
  }
}

// The demanglers also take bare types, and would turn a C function `f` into "float".
bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") ||
         (symbol.starts_with("_R") && symbol.substr(2, 1).find_first_of("CINMXY") == 0);
}

std::string readable_name(std::string_view symbol) {
  const std::string name(without_suffixes(symbol));
  return is_mangled(name) ? demangled(name).value_or(name) : name;
}

std::string readable_imported_name(std::string_view name) {
  constexpr std::size_t longest_symbol = 16 << 10;  // the demanglers recurse, and a file may hold anything
  if (!is_mangled(name)) return without_rust_hashes(name);
  const auto readable =
      name.size() <= longest_symbol ? demangled(std::string(without_suffixes(name))) : std::nullopt;
  if (!readable) return std::string(name);
  return name.ends_with("@plt") ? *readable + "@plt" : *readable;
}

}  // namespace caseprof::text
