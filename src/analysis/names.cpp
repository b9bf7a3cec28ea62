#include "analysis/names.hpp"

#include <algorithm>
#include <span>

#include "suites/frames.hpp"
#include "text/safe_text.hpp"
#include "text/short_names.hpp"

namespace caseprof::analysis {
namespace {

struct Spellings {
  std::vector<std::string> all;
  std::size_t bare = 0;
  std::size_t telling = 0;
  std::string wait;
};

Spellings spell(std::string_view name) {
  Spellings found;
  if (is_wait(name)) {
    const std::size_t last_group = name.rfind(" [");
    found.wait = text::printable(name.substr(last_group));
    name = name.substr(0, last_group);
  }
  found.all = name.starts_with('[') ? std::vector{text::printable(name)} : text::spellings_of(name);
  found.bare = found.telling = text::index_of_bare(found.all);
  const std::string bare = found.all[found.bare];
  for (const suites::FrameworkFrames& framework : suites::framework_frames()) {
    if (framework.body_suffix.empty() || !bare.ends_with(framework.body_suffix)) continue;
    found.all.resize(++found.telling);
    std::ranges::move(text::spellings_of(bare.substr(0, bare.size() - framework.body_suffix.size())),
                      std::back_inserter(found.all));
    break;
  }
  return found;
}

}  // namespace

bool is_wait(std::string_view name) {
  if (!name.ends_with(']')) return false;
  const std::size_t last_group = name.rfind(" [");
  return last_group != name.npos && last_group > 0 && !name.substr(last_group).starts_with(" [clone ");
}

Spelled spelled(std::string_view name) {
  Spellings found = spell(name);
  for (std::string& spelling : found.all) spelling += found.wait;
  return {std::move(found.all), found.bare};
}

std::string bare_name(std::string_view name) {
  const Spellings found = spell(name);
  return found.all[found.bare] + found.wait;
}

std::string short_name(std::string_view name, std::size_t columns) {
  constexpr std::size_t fewest_columns = 8;
  const Spellings found = spell(name);
  const std::size_t room = std::max(columns, found.wait.size() + fewest_columns) - found.wait.size();
  return text::fit_spelling(std::span(found.all).subspan(found.telling), room) + found.wait;
}

}  // namespace caseprof::analysis
