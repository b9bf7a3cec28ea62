#include "formats/flame_tree.hpp"

#include <algorithm>
#include <numeric>

#include "profile/stack_walk.hpp"

namespace caseprof::formats {
namespace {

struct CallPath {
  std::uint32_t caller = 0;
  std::uint32_t name = 0;

  auto key() const { return std::tie(caller, name); }
  bool operator==(const CallPath&) const = default;
};

// Fills `names`, sorted after the root's, and returns each function's index in it.
std::vector<std::uint32_t> number_names(const profile::Profile& profile, std::string_view leftmost,
                                        std::vector<FlameTree::Name>& names) {
  const auto& functions = profile.functions();
  std::vector<std::uint32_t> by_name(functions.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](std::uint32_t index) {
    const std::string_view name = functions[index].name;
    return std::pair(name != leftmost, name);
  });

  std::vector<std::uint32_t> name_of_function(functions.size());
  names.push_back({"all"});
  for (const std::uint32_t index : by_name) {
    if (names.size() == 1 || names.back().text != functions[index].name)
      names.push_back({functions[index].name, true});
    names.back().kernel &= functions[index].module == profile::kernel_module;
    name_of_function[index] = static_cast<std::uint32_t>(names.size() - 1);
  }
  return name_of_function;
}

// Every box but the root, ordered by caller and then by name.
std::vector<std::uint32_t> by_caller_and_name(const std::vector<CallPath>& paths) {
  std::vector<std::uint32_t> ends(paths.size() + 1);
  for (const CallPath& path : std::span(paths).subspan(1)) ++ends[path.caller + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint32_t> order(paths.size() - 1);
  for (std::uint32_t index = 1; index < paths.size(); ++index) order[ends[paths[index].caller]++] = index;
  for (std::size_t caller = 0, start = 0; caller < paths.size(); start = ends[caller++]) {
    const auto siblings = std::span(order).subspan(start, ends[caller] - start);
    if (siblings.size() > 1)
      std::ranges::sort(siblings, {}, [&paths](std::uint32_t index) { return paths[index].name; });
  }
  return order;
}

struct Placement {
  std::vector<std::uint32_t> positions;  // by path: its place in depth-first order
  std::vector<FlameTree::Box> boxes;     // in that order, with their names and depths
};

// A caller's index is lower than its callee's.
Placement place_depth_first(const std::vector<CallPath>& paths) {
  std::vector<std::uint32_t> sizes(paths.size(), 1);
  for (std::size_t index = paths.size() - 1; index > 0; --index) sizes[paths[index].caller] += sizes[index];
  Placement placed{std::vector<std::uint32_t>(paths.size()), std::vector<FlameTree::Box>(paths.size())};
  std::uint32_t caller = 0;
  std::uint32_t next = 1;
  for (const std::uint32_t index : by_caller_and_name(paths)) {
    if (paths[index].caller != caller) next = placed.positions[caller = paths[index].caller] + 1;
    placed.positions[index] = next;
    FlameTree::Box& box = placed.boxes[next];
    box = {.name = paths[index].name, .depth = placed.boxes[placed.positions[caller]].depth, .inlined = true};
    ++box.depth;
    next += sizes[index];
  }
  return placed;
}

void set_selves(std::vector<FlameTree::Box>& boxes) {
  std::vector<FlameTree::Box*> path;  // by depth
  for (FlameTree::Box& box : boxes) {
    if (box.depth == path.size()) path.emplace_back();
    path[box.depth] = &box;
    box.self = box.total;
    if (box.depth > 0) path[box.depth - 1]->self -= box.total;
  }
}

}  // namespace

FlameTree build_flame_tree(const profile::Profile& profile, std::size_t metric, std::string_view leftmost) {
  FlameTree tree;
  const std::vector<std::uint32_t> name_of_function = number_names(profile, leftmost, tree.names);

  const auto& stacks = profile.stacks();
  std::vector<std::int64_t> total(stacks.size());
  for (std::size_t sample = 0; sample < profile.samples().size(); ++sample) {
    const std::int64_t value = profile.values(sample)[metric];
    tree.omits_negative_values |= value < 0;
    total[profile::index_of(profile.samples()[sample].stack)] += std::max<std::int64_t>(value, 0);
  }
  total = profile::with_callees(profile, std::move(total));

  profile::TreeInterner<std::uint32_t, CallPath> paths({});
  paths.reserve(stacks.size());
  std::vector<std::uint32_t> path_of_stack(stacks.size());
  for (std::size_t stack = 1; stack < stacks.size(); ++stack) {
    if (total[stack] == 0) continue;
    path_of_stack[stack] =
        paths.intern({path_of_stack[profile::index_of(stacks[stack].caller)],
                      name_of_function[profile::index_of(profile[stacks[stack].frame].function)]});
  }
  Placement placed = place_depth_first(paths.values());
  for (std::size_t stack = 0; stack < stacks.size(); ++stack) {
    if (total[stack] == 0) continue;
    FlameTree::Box& box = placed.boxes[placed.positions[path_of_stack[stack]]];
    box.total += total[stack];
    box.inlined = box.inlined && profile[stacks[stack].frame].inlined;
  }
  tree.boxes = std::move(placed.boxes);
  set_selves(tree.boxes);
  return tree;
}

}  // namespace caseprof::formats
