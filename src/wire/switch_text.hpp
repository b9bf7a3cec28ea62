#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace caseprof::wire {

// How the value of a switch is spelled, which the library and the command must agree on.
constexpr std::optional<bool> parse_switch(std::string_view text) {
  const auto is = [text](std::string_view word) {
    return std::ranges::equal(text, word, [](char typed, char wanted) {
      return typed == wanted || (typed >= 'A' && typed <= 'Z' && typed - 'A' == wanted - 'a');
    });
  };
  if (is("true") || is("1") || is("yes") || is("on")) return true;
  if (is("false") || is("0") || is("no") || is("off")) return false;
  return std::nullopt;
}

}  // namespace caseprof::wire
