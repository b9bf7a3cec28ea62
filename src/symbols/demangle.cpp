#include "symbols/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace caseprof::symbols {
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

std::string readable_name(std::string_view symbol) {
  std::string name(without_suffixes(symbol));
  // The demangler also takes bare types, and would turn a C function `f` into "float".
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : name;
}

}  // namespace caseprof::symbols
