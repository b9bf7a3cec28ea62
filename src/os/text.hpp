#pragma once

#include <algorithm>
#include <string_view>

namespace caseprof::os {

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

}  // namespace caseprof::os
