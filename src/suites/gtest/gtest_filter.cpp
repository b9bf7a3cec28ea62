#include "suites/gtest/gtest_filter.hpp"

#include <algorithm>

namespace caseprof::suites {
namespace {

// The first '-' of a filter starts its negative patterns; later ones stand for themselves.
constexpr std::string_view positive_syntax = ":*?-";
constexpr std::string_view negative_syntax = ":*?";

std::string pattern_for(std::string name, std::string_view syntax) {
  std::ranges::replace_if(
      name, [&](char c) { return syntax.find(c) != std::string_view::npos; }, '?');
  return name;
}

bool pattern_matches(std::string_view pattern, std::string_view name) {
  return std::ranges::equal(pattern, name, [](char wanted, char c) { return wanted == '?' || wanted == c; });
}

}  // namespace

bool has_filter_syntax(std::string_view name) {
  return name.find_first_of(positive_syntax) != std::string_view::npos;
}

GtestSelection select_gtest(const std::string& name, int occurrence,
                            const std::vector<std::string>& runnable) {
  const std::string positive = pattern_for(name, positive_syntax);
  std::vector<std::string> matched;
  for (const std::string& other : runnable) {
    if (pattern_matches(positive, other)) matched.push_back(other);
  }

  GtestSelection selection{.filter = positive};
  char separator = '-';
  for (const std::string& other : std::vector(matched)) {
    const std::string negative = pattern_for(other, negative_syntax);
    if (pattern_matches(negative, name)) continue;
    if (std::erase_if(matched, [&](const std::string& rival) { return pattern_matches(negative, rival); }) >
        0) {
      selection.filter += separator + negative;
      separator = ':';
    }
  }

  selection.shard_count = static_cast<int>(matched.size());
  for (const std::string& other : matched) {
    if (other == name && --occurrence == 0) break;
    ++selection.shard_index;
  }
  return selection;
}

}  // namespace caseprof::suites
