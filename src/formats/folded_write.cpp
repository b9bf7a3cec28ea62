#include "formats/folded.hpp"

#include <algorithm>

#include "formats/flame_tree.hpp"
#include "formats/text.hpp"

namespace caseprof::formats {

std::string write_folded(const profile::Profile& profile) {
  const FlameTree tree = build_flame_tree(profile, profile.default_metric);
  std::vector<std::string> names;
  names.reserve(tree.names.size());
  for (const FlameTree::Name& name : tree.names)
    std::ranges::replace(names.emplace_back(printable(name.text)), ';', ':');

  std::string text;
  std::string stack;
  std::vector<std::size_t> length_at_depth{0};
  for (const FlameTree::Box& box : std::span(tree.boxes).subspan(1)) {
    length_at_depth.resize(box.depth);
    stack.resize(length_at_depth.back());
    stack.append(box.depth > 1 ? ";" : "").append(names[box.name]);
    length_at_depth.push_back(stack.size());
    if (box.self != 0) text.append(stack).append(" ").append(std::to_string(box.self)).append("\n");
  }
  return text;
}

}  // namespace caseprof::formats
