#include "suites/catch2/catch2_filter.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace caseprof::suites {
namespace {

std::string escaped_for_catch2(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view(R"(\,[]")").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// The quotes protect a leading `-` or `~`. After a wildcard, a second `*` is an ordinary character.
std::string name_pattern(std::string_view name) {
  std::string text = trimmed(name);
  if (text.starts_with("exclude:")) text[0] = 'E';
  return (text.starts_with('*') ? "\"*" : "\"") + escaped_for_catch2(text) +
         (text.ends_with('*') ? "*\"" : "\"");
}

bool wildcard_matches(const std::string& name, const std::string& other) {
  if (!name.ends_with('*')) return other.ends_with(name);
  return name.starts_with('*') ? other.find(name) != std::string::npos : other.starts_with(name);
}

std::set<std::string> tags_of(const ListedTest& test) {
  std::set<std::string> tags;
  std::istringstream text(folded_name(test.tags));
  for (std::string tag; std::getline(text, tag, ']');) tags.insert(tag.substr(tag.find('[') + 1));
  return tags;
}

// Keeps the matches that have exactly the wanted test's tags.
void narrow_by_tags(Catch2Selection& selection, const std::vector<ListedTest>& all, std::size_t wanted) {
  const std::set<std::string> own = tags_of(all[wanted]);
  std::set<std::string> differing;
  std::erase_if(selection.matches, [&](std::size_t index) {
    const std::set<std::string> other = tags_of(all[index]);
    std::ranges::set_symmetric_difference(own, other, std::inserter(differing, differing.end()));
    return other != own;
  });
  for (const std::string& tag : differing)
    selection.spec += (own.contains(tag) ? "[" : "~[") + escaped_for_catch2(tag) + "]";
}

}  // namespace

Catch2Selector::Catch2Selector(const std::vector<ListedTest>& all) : all_(all) {
  for (std::size_t index = 0; index < all.size(); ++index)
    by_folded_name_[folded_name(all[index].name)].push_back(index);
}

Catch2Selection Catch2Selector::select(std::size_t wanted, bool by_tags) const {
  const std::string name = folded_name(all_[wanted].name);
  Catch2Selection selection{name_pattern(all_[wanted].name), by_folded_name_.at(name)};
  selection.has_rivals = selection.matches.size() > 1;
  if (name.starts_with('*') || name.ends_with('*')) {
    // These are all longer than the name, so excluding one never excludes the wanted test.
    for (const auto& entry : by_folded_name_) {
      if (entry.first != name && wildcard_matches(name, entry.first))
        selection.spec += "~" + name_pattern(entry.first);
    }
  }
  if (by_tags && selection.has_rivals) narrow_by_tags(selection, all_, wanted);
  return selection;
}

}  // namespace caseprof::suites
