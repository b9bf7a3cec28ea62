#include "formats/flame_tree.hpp"

#include <algorithm>
#include <numeric>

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

// Gives each box its start, and lists them depth first. A caller's index is lower than its callee's.
std::vector<FlameTree::Box> lay_out(const std::vector<CallPath>& paths, std::vector<FlameTree::Box> boxes) {
  std::vector<std::size_t> subtree_size(boxes.size(), 1);
  for (std::size_t index = boxes.size() - 1; index > 0; --index)
    subtree_size[paths[index].caller] += subtree_size[index];

  std::vector<std::uint32_t> order(boxes.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return paths[index].key(); });

  struct NextCallee {
    std::size_t position = 1;
    std::int64_t start = 0;
  };
  std::vector<NextCallee> next_callee(boxes.size());
  std::vector<FlameTree::Box> listed(boxes.size());
  listed[0] = boxes[0];
  for (const std::uint32_t index : order) {
    NextCallee& slot = next_callee[paths[index].caller];
    boxes[index].start = slot.start;
    listed[slot.position] = boxes[index];
    next_callee[index] = {slot.position + 1, slot.start};
    slot = {slot.position + subtree_size[index], slot.start + boxes[index].total};
  }
  return listed;
}

}  // namespace

FlameTree build_flame_tree(const profile::Profile& profile, std::size_t metric, std::string_view leftmost) {
  FlameTree tree;
  const std::vector<std::uint32_t> name_of_function = number_names(profile, leftmost, tree.names);

  const auto& stacks = profile.stacks();
  std::vector<std::int64_t> self(stacks.size());
  for (std::size_t sample = 0; sample < profile.samples().size(); ++sample) {
    const std::int64_t value = profile.values(sample)[metric];
    tree.omits_negative_values |= value < 0;
    self[profile::index_of(profile.samples()[sample].stack)] += std::max<std::int64_t>(value, 0);
  }
  std::vector<std::int64_t> total = self;
  for (std::size_t stack = stacks.size() - 1; stack > 0; --stack) {
    total[profile::index_of(stacks[stack].caller)] += total[stack];
  }

  profile::Interner<std::uint32_t, CallPath> paths;
  paths.intern({});
  std::vector<FlameTree::Box> boxes{{.total = total[0], .self = self[0]}};
  std::vector<std::uint32_t> box_of_stack(stacks.size());
  for (std::size_t stack = 1; stack < stacks.size(); ++stack) {
    if (total[stack] == 0) continue;
    const profile::Frame& frame = profile[stacks[stack].frame];
    const CallPath path{box_of_stack[profile::index_of(stacks[stack].caller)],
                        name_of_function[profile::index_of(frame.function)]};
    const std::uint32_t index = box_of_stack[stack] = paths.intern(path);
    if (index == boxes.size()) {
      boxes.push_back({.name = path.name, .depth = boxes[path.caller].depth + 1, .inlined = true});
    }
    boxes[index].total += total[stack];
    boxes[index].self += self[stack];
    boxes[index].inlined &= frame.inlined;
  }
  tree.boxes = lay_out(paths.values(), std::move(boxes));
  return tree;
}

}  // namespace caseprof::formats
