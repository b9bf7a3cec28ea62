#include "suites/boost/boost_tree.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <sstream>

namespace caseprof::suites {
namespace {

std::vector<std::string> parts_between(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream rest(text);
  for (std::string part; std::getline(rest, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

// A * counts only at either end.
bool fits_boost_pattern(std::string_view name, std::string_view pattern) {
  const bool has_any_start = pattern.starts_with('*');
  if (has_any_start) pattern.remove_prefix(1);
  const bool has_any_end = pattern.ends_with('*');
  if (has_any_end) pattern.remove_suffix(1);
  if (has_any_start) return has_any_end ? name.find(pattern) != name.npos : name.ends_with(pattern);
  return has_any_end ? name.starts_with(pattern) : name == pattern;
}

}  // namespace

std::string BoostTree::name_of(const std::vector<std::string>& path) {
  return fmt::format("{}", fmt::join(path, "/"));
}

std::optional<BoostTree> BoostTree::read(const std::string& graph) {
  constexpr std::uint64_t first_case_id = 0x10000;
  static const RE2 node(R"re(tu(\d+)\[shape=.*?,color=(green|yellow),label="(.*)"\];)re", RE2::Latin1);
  static const RE2 label(
      R"((.*)\|[^|]*\(\d+\)(?:\|timeout=\d+)?(?:\|expected failures=(\d+))?(?:\|labels:(.*))?)", RE2::Latin1);
  static const RE2 edge(R"(tu(\d+) -> tu(\d+)(\[color=red.*)?;)", RE2::Latin1);
  BoostTree tree;
  std::map<std::uint64_t, std::size_t> by_id;
  std::vector<std::tuple<std::uint64_t, std::uint64_t, bool>> edges;
  for (const std::string& line : parts_between(graph, '\n')) {
    std::uint64_t id = 0;
    std::uint64_t other = 0;
    std::string color;
    std::string text;
    if (RE2::FullMatch(line, edge, &id, &other, &color)) edges.emplace_back(id, other, !color.empty());
    if (!RE2::FullMatch(line, node, &id, &color, &text)) continue;
    by_id[id] = tree.units_.size();
    Unit& unit =
        tree.units_.emplace_back(Unit{.is_case = id >= first_case_id, .is_enabled = color == "green"});
    std::string labels;
    std::string failures;
    RE2::FullMatch(text, label, &unit.name, &failures, &labels);
    unit.expected_failures = std::strtoul(failures.c_str(), nullptr, 10);
    for (const std::string& each : parts_between(labels + ' ', '@'))
      unit.labels.insert(each.substr(0, each.size() - 1));
  }
  for (const auto& [from, to, is_dependency] : edges) {
    if (!by_id.contains(from) || !by_id.contains(to) || (!is_dependency && by_id[from] >= by_id[to]))
      return std::nullopt;
    Unit& unit = tree.units_[by_id[from]];
    (is_dependency ? unit.dependencies : unit.children).push_back(by_id[to]);
    if (!is_dependency) tree.units_[by_id[to]].parent = by_id[from];
  }
  return tree.units_.empty() ? std::nullopt : std::optional(std::move(tree));
}

std::vector<std::string> BoostTree::path_of(std::size_t unit) const {
  std::vector<std::string> path;
  for (; unit != 0; unit = units_[unit].parent) path.insert(path.begin(), units_[unit].name);
  return path;
}

void BoostTree::add_with_descendants(std::size_t unit, Units& units) const {
  units.insert(unit);
  for (const std::size_t child : units_[unit].children) add_with_descendants(child, units);
}

// A suite's dependencies are those of all that is in it.
BoostTree::Units BoostTree::with_dependencies(Units units) const {
  for (std::vector<std::size_t> waiting(units.begin(), units.end()); !waiting.empty();) {
    std::size_t unit = waiting.back();
    waiting.pop_back();
    Units needed;
    for (; unit != 0; unit = units_[unit].parent) {
      for (const std::size_t dependency : units_[unit].dependencies) add_with_descendants(dependency, needed);
    }
    for (const std::size_t each : needed) {
      if (units.insert(each).second) waiting.push_back(each);
    }
  }
  return units;
}

BoostTree::Units BoostTree::matching(const std::string& filter) const {
  const std::vector<std::string> levels = parts_between(filter, '/');
  const auto fits_level = [](const std::string& name, const std::string& level) {
    return std::ranges::any_of(parts_between(level, ','), [&name](const std::string& pattern) {
      return fits_boost_pattern(name, pattern);
    });
  };
  Units found;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    if (filter.starts_with('@') ? units_[unit].labels.contains(filter.substr(1))
                                : std::ranges::equal(path_of(unit), levels, fits_level))
      add_with_descendants(unit, found);
  }
  return found;
}

std::vector<BoostTree::Test> BoostTree::tests(const std::vector<std::string>& filters) const {
  Units added;
  Units removed;
  bool has_selector = false;
  for (const std::string& filter : parts_between(fmt::format("{}", fmt::join(filters, ":")), ':')) {
    const bool has_sign = filter.starts_with('!') || filter.starts_with('+');
    has_selector = has_selector || !has_sign;
    (filter.starts_with('!') ? removed : added).merge(matching(filter.substr(has_sign ? 1 : 0)));
  }
  added = with_dependencies(std::move(added));
  const auto runs = [&](std::size_t unit) {
    return !removed.contains(unit) && (added.contains(unit) || (!has_selector && units_[unit].is_enabled));
  };
  std::vector<Test> tests;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    if (!units_[unit].is_case) continue;
    Test& test = tests.emplace_back(Test{path_of(unit)});
    test.expected_failures = units_[unit].expected_failures;
    test.is_disabled = !runs(unit);
    test.is_chosen = runs(unit) || (!has_selector && !removed.contains(unit));
    for (const std::size_t other : with_dependencies({unit})) {
      if (other == unit || !units_[other].is_case) continue;
      const std::string name = name_of(path_of(other));
      // Within a suite that it depends on, a disabled case is only left out.
      const bool is_named = std::ranges::count(units_[unit].dependencies, other) > 0;
      if (runs(other)) test.dependencies.push_back(name);
      if (!runs(other)) (is_named ? test.missing_dependency.emplace() : test.kept_off.emplace_back()) = name;
    }
  }
  return tests;
}

}  // namespace caseprof::suites
