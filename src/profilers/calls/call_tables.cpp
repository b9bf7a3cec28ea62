#include "profilers/calls/call_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "profile/call_graph.hpp"

namespace caseprof::profilers {
namespace {

using profile::CallGraph;
using profile::StackId;

text::Table empty_call_table(std::string title) {
  return {std::move(title),
          {{"Calls", "count"},
           {"Non-recursive", "count"},
           {"Self", "nanoseconds"},
           {"Inclusive", "nanoseconds"},
           {"Function", ""}}};
}

std::vector<text::Table::Cell> call_row(const CallGraph::Cost& cost, std::string text) {
  return {static_cast<double>(cost.calls), static_cast<double>(cost.outermost_calls),
          static_cast<double>(cost.self), static_cast<double>(cost.inclusive), std::move(text)};
}

std::vector<std::uint32_t> ranked_nodes(const CallGraph& graph, std::int64_t CallGraph::Cost::*by) {
  std::vector<std::uint32_t> nodes;
  for (std::uint32_t node = 0; node < graph.nodes.size(); ++node) {
    if (graph.nodes[node].cost.calls != 0 || graph.nodes[node].cost.inclusive != 0) nodes.push_back(node);
  }
  std::ranges::stable_sort(nodes, std::greater(),
                           [&](std::uint32_t node) { return graph.nodes[node].cost.*by; });
  return nodes;
}

text::Table function_table(std::string title, const profile::Profile& profile, const CallGraph& graph) {
  text::Table table = empty_call_table(std::move(title));
  for (const std::uint32_t node : ranked_nodes(graph, &CallGraph::Cost::self))
    table.rows.push_back(call_row(graph.nodes[node].cost, profile[graph.nodes[node].function].name));
  return table;
}

text::Table graph_table(const profile::Profile& profile, const CallGraph& graph) {
  std::vector<CallGraph::Edge> edges = graph.edges;
  std::ranges::stable_sort(edges, std::greater(), &CallGraph::Edge::entering);
  using Rows = std::vector<std::vector<text::Table::Cell>>;
  std::vector<Rows> callers(graph.nodes.size());
  std::vector<Rows> callees(graph.nodes.size());
  for (const CallGraph::Edge& edge : edges) {
    // So a function's callers add up to its own row.
    const CallGraph::Cost cost{edge.cost.self, edge.entering, edge.cost.calls, edge.entering_calls};
    callers[edge.callee].push_back(
        call_row(cost, "  from " + profile[graph.nodes[edge.caller].function].name));
    callees[edge.caller].push_back(call_row(cost, "  to " + profile[graph.nodes[edge.callee].function].name));
  }
  text::Table table = empty_call_table("Each function, between its callers (from) and its callees (to)");
  for (const std::uint32_t index : ranked_nodes(graph, &CallGraph::Cost::inclusive)) {
    const CallGraph::Node& node = graph.nodes[index];
    const profile::Function& function = profile[node.function];
    table.rows.emplace_back();
    std::ranges::move(callers[index], std::back_inserter(table.rows));
    table.rows.push_back(call_row(
        node.cost,
        function.name + (function.file.empty() ? "" : fmt::format("  {}:{}", function.file, node.line))));
    std::ranges::move(callees[index], std::back_inserter(table.rows));
  }
  return table;
}

// Its cost follows the stacks of these samples, not those of the whole profile.
profile::Profile with_samples_alone(const profile::Profile& whole, const std::vector<std::size_t>& samples) {
  profile::Profile part(whole.metrics());
  tsl::robin_map<StackId, StackId> copies{{StackId::empty, StackId::empty}};
  std::vector<StackId> uncopied;
  for (const std::size_t sample : samples) {
    StackId stack = whole.samples()[sample].stack;
    for (; !copies.contains(stack); stack = whole[stack].caller) uncopied.push_back(stack);
    StackId copy = copies[stack];
    for (; !uncopied.empty(); uncopied.pop_back()) {
      copy = part.push(copy, whole[whole[whole[uncopied.back()].frame].function].name);
      copies[uncopied.back()] = copy;
    }
    part.add({copy}, whole.values(sample));
  }
  return part;
}

}  // namespace

CallTables tabulate_calls(const profile::Profile& profile) {
  const CallGraph graph = profile::build_call_graph(profile, call_time_column);
  CallTables tables{function_table("Functions by self time", profile, graph)};
  tables.text = text::table_text(tables.costliest) + '\n' + text::table_text(graph_table(profile, graph));
  constexpr std::size_t most_shown = 30;
  tables.costliest.rows.resize(std::min(tables.costliest.rows.size(), most_shown));

  std::map<profile::ThreadId, std::vector<std::size_t>> by_thread;
  for (std::size_t sample = 0; sample < profile.samples().size(); ++sample)
    by_thread[profile.samples()[sample].thread].push_back(sample);
  if (by_thread.size() < 2) return tables;
  for (const auto& [id, its_samples] : by_thread) {
    const profile::Thread& thread = profile[id];
    const std::string title = fmt::format("Thread {} ({}) of process {} ({})", thread.tid, thread.thread_name,
                                          thread.pid, thread.process_name);
    const profile::Profile own = with_samples_alone(profile, its_samples);
    tables.text +=
        '\n' + text::table_text(function_table(title, own, profile::build_call_graph(own, call_time_column)));
  }
  return tables;
}

}  // namespace caseprof::profilers
