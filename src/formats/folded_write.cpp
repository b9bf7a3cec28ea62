#include <algorithm>

#include "formats/flame_tree.hpp"
#include "formats/folded.hpp"
#include "formats/writers.hpp"
#include "profile/difference.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace {

// Other readers split at every semicolon, and take a line that starts with # for a comment.
std::string folded_name(std::string_view name) {
  std::string text = text::printable(without_blanks(name));
  std::ranges::replace(text, ';', ':');
  for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos; ++at) {
    if (at == 0 || text[at - 1] == ' ') text.replace(at, 1, "\\x23");
  }
  return text.empty() ? "[unknown]" : text;
}

std::string folded_lines(const profile::Profile& profile, std::size_t metric, int sign) {
  const FlameTree tree = build_flame_tree(profile, metric);
  const int decimals = text::decimals_in(profile.metrics()[metric].unit);
  std::vector<std::string> names;
  names.reserve(tree.names.size());
  for (const FlameTree::Name& name : tree.names) names.push_back(folded_name(name.text));

  std::string text;
  const auto add_line = [&](std::string_view stack, std::int64_t value) {
    if (value != 0)
      text.append(stack).append(" ").append(text::decimal_text(sign * value, decimals)).append("\n");
  };
  add_line(profile::no_stack_frame, tree.boxes.front().self);
  std::string stack;
  std::vector<std::size_t> length_at_depth{0};
  for (const FlameTree::Box& box : std::span(tree.boxes).subspan(1)) {
    length_at_depth.resize(box.depth);
    stack.resize(length_at_depth.back());
    stack.append(box.depth > 1 ? ";" : "").append(names[box.name]);
    length_at_depth.push_back(stack.size());
    add_line(stack, box.self);
  }
  return text;
}

}  // namespace

std::string write_folded(const profile::Profile& profile) {
  if (!profile::is_difference(profile, profile.default_metric))
    return folded_lines(profile, profile.default_metric, 1);
  const profile::Profile split = profile::split_differences(profile);
  return folded_lines(split, split.default_metric, 1) + folded_lines(split, split.default_metric + 1, -1);
}

extern const Writer folded_writer{.name = "folded",
                                  .extension = ".folded",
                                  .write = untitled<write_folded>,
                                  .holds_negative_values = true,
                                  .is_for_pipes = true};

}  // namespace caseprof::formats
