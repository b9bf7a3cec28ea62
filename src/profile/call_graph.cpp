#include "profile/call_graph.hpp"

#include "profile/stack_walk.hpp"

namespace caseprof::profile {
namespace {

void add_nodes(const Profile& profile, CallGraph& graph) {
  tsl::robin_map<std::string_view, std::uint32_t> node_of_name;
  for (const Function& function : profile.functions()) {
    const auto [entry, added] = node_of_name.try_emplace(function.name, graph.nodes.size());
    if (added) graph.nodes.push_back({static_cast<FunctionId>(graph.node_of_function.size())});
    graph.node_of_function.push_back(entry->second);
  }
  for (const Frame& frame : profile.frames()) {
    CallGraph::Node& node = graph.nodes[graph.node_of_function[index_of(frame.function)]];
    if (frame.function == node.function && frame.line != 0 && (node.line == 0 || frame.line < node.line))
      node.line = frame.line;
  }
}

struct NodePair {
  std::uint32_t caller;
  std::uint32_t callee;

  auto key() const { return std::tie(caller, callee); }
  bool operator==(const NodePair&) const = default;
};

}  // namespace

CallGraph build_call_graph(const Profile& profile, std::size_t metric) {
  CallGraph graph;
  add_nodes(profile, graph);
  const std::vector<std::int64_t> self = self_by_stack(profile, metric);
  const std::vector<std::int64_t> inclusive = with_callees(profile, self);
  const auto calls_index = profile.find_metric(Counts::calls);
  const auto calls =
      calls_index ? self_by_stack(profile, *calls_index) : std::vector<std::int64_t>(self.size());

  const auto frame_of = [&](StackId stack) -> const Frame& { return profile[profile[stack].frame]; };
  const auto node_of = [&](StackId stack) {
    return graph.node_of_function[index_of(frame_of(stack).function)];
  };
  const auto add = [&](CallGraph::Cost& cost, std::size_t stack, bool is_outermost) {
    cost.self += self[stack];
    cost.calls += calls[stack];
    if (!is_outermost) return;
    cost.inclusive += inclusive[stack];
    cost.outermost_calls += calls[stack];
  };
  Interner<std::uint32_t, NodePair> pairs;
  std::vector<std::uint32_t> node_depths(graph.nodes.size());
  std::vector<std::uint32_t> edge_depths;
  std::vector<std::uint32_t> edge_path;

  const auto enter = [&](StackId stack) {
    const std::uint32_t node = node_of(stack);
    const bool enters = node_depths[node]++ == 0;
    add(graph.nodes[node].cost, index_of(stack), enters);
    const StackId caller = profile[stack].caller;
    if (caller == StackId::empty) {
      graph.nodes[node].as_root += inclusive[index_of(stack)];
      return;
    }
    const std::uint32_t edge = edge_path.emplace_back(pairs.intern({node_of(caller), node}));
    if (edge == graph.edges.size()) {
      graph.edges.push_back({node_of(caller), node, frame_of(caller).line});
      edge_depths.push_back(0);
    }
    add(graph.edges[edge].cost, index_of(stack), edge_depths[edge]++ == 0);
    if (!enters) return;
    graph.edges[edge].entering += inclusive[index_of(stack)];
    graph.edges[edge].entering_calls += calls[index_of(stack)];
  };
  const auto leave = [&](StackId stack) {
    --node_depths[node_of(stack)];
    if (profile[stack].caller == StackId::empty) return;
    --edge_depths[edge_path.back()];
    edge_path.pop_back();
  };
  walk_stacks(profile, enter, leave);
  return graph;
}

}  // namespace caseprof::profile
