#include "compare/matching.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "os/error.hpp"

namespace caseprof::compare {
namespace {

using MatchKey = results::CaseId (*)(const Listed&);

results::CaseId whole_id(const Listed& listed) { return listed.id; }

results::CaseId without_suite(const Listed& listed) { return {"", listed.id.name, listed.id.occurrence}; }

results::CaseId without_addresses(const Listed& listed) {
  return {"", lasting_name(listed.id.name), listed.id.occurrence};
}

results::CaseId without_file_name(const Listed& listed) {
  return listed.is_named_after_file ? results::CaseId{} : listed.id;
}

std::string example_of(const std::vector<Listed>& cases) {
  return cases.empty() ? "no cases" : fmt::format("{} case(s), like {}", cases.size(), cases.front().id.name);
}

}  // namespace

std::string lasting_name(std::string name) {
  static const RE2 address(R"(0[xX][0-9a-fA-F]{6,}|(-byte object) <[0-9A-F. -]+>)", RE2::Latin1);
  RE2::GlobalReplace(&name, address, "\\1");
  return name;
}

std::vector<Match> match_cases(const std::vector<Listed>& before, const std::vector<Listed>& after,
                               const std::string& old_name, const std::string& new_name) {
  std::vector<Match> matches(after.size());
  for (std::size_t index = 0; index < after.size(); ++index) matches[index].after = index;
  std::vector<bool> is_taken(before.size());
  std::vector<MatchKey> keys{whole_id, without_suite, without_addresses};
  if (before.size() == 1 && after.size() == 1) keys.push_back(without_file_name);
  for (const MatchKey key_of : keys) {
    std::map<results::CaseId, std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> left;
    for (std::size_t index = 0; index < before.size(); ++index) {
      if (!is_taken[index]) left[key_of(before[index])].first.push_back(index);
    }
    for (std::size_t index = 0; index < after.size(); ++index) {
      if (!matches[index].before) left[key_of(after[index])].second.push_back(index);
    }
    for (const auto& [key, sides] : left) {
      // Parameters lie in memory, and so sort, in the order of their listing.
      const bool may_be_several = key_of == without_addresses &&
                                  std::ranges::all_of(sides.second, [&, &name = key.name](std::size_t index) {
                                    return after[index].id.name != name;
                                  });
      if (sides.first.size() != sides.second.size() || (sides.first.size() > 1 && !may_be_several)) continue;
      for (std::size_t place = 0; place < sides.first.size(); ++place) {
        matches[sides.second[place]].before = sides.first[place];
        is_taken[sides.first[place]] = true;
      }
    }
  }
  if (std::ranges::none_of(matches, &Match::is_common)) {
    throw os::Error(
        fmt::format("{0} and {1} have no case in common: the first has {2}, and the second {3}. Compare two "
                    "builds of the same tests.",
                    old_name, new_name, example_of(before), example_of(after)));
  }
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (!is_taken[index]) matches.push_back({.before = index});
  }
  return matches;
}

}  // namespace caseprof::compare
