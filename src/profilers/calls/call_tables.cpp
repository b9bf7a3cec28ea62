#include "profilers/calls/call_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <vector>

#include "profile/stack_walk.hpp"

namespace caseprof::profilers {
namespace {

using profile::FunctionId;
using profile::index_of;
using profile::StackId;

struct CallSums {
  std::int64_t calls = 0;
  std::int64_t outermost_calls = 0;
  std::int64_t self_ns = 0;
  std::int64_t inclusive_ns = 0;

  void add(const CallSums& other) {
    calls += other.calls;
    outermost_calls += other.outermost_calls;
    self_ns += other.self_ns;
    inclusive_ns += other.inclusive_ns;
  }
};
using SumsByFunction = std::map<FunctionId, CallSums>;

struct CallGraph {
  SumsByFunction functions;
  std::map<FunctionId, SumsByFunction> callers;
  std::map<FunctionId, SumsByFunction> callees;
};

class CallTabulator {
 public:
  explicit CallTabulator(const profile::Profile& profile)
      : profile_(profile), is_recursive_(profile.stacks().size()), pending_(profile.stacks().size()) {
    find_recursion();
  }

  CallGraph graph_of(const std::vector<std::size_t>& samples) {
    // Callees first, as they have the higher ids.
    std::priority_queue<StackId> order;
    const auto sums_of = [&](StackId stack) -> CallSums& {
      std::optional<CallSums>& sums = pending_[index_of(stack)];
      if (sums) return *sums;
      order.push(stack);
      return sums.emplace();
    };
    for (const std::size_t sample : samples) {
      const auto values = profile_.values(sample);
      sums_of(profile_.samples()[sample].stack)
          .add({values[calls_column], values[calls_column], values[call_time_column],
                values[call_time_column]});
    }
    CallGraph graph;
    while (!order.empty()) {
      const StackId stack = order.top();
      CallSums sums = sums_of(stack);
      order.pop();
      pending_[index_of(stack)].reset();
      const StackId caller = profile_[stack].caller;
      if (caller != StackId::empty) sums_of(caller).inclusive_ns += sums.inclusive_ns;
      if (is_recursive_[index_of(stack)]) sums.outermost_calls = sums.inclusive_ns = 0;
      graph.functions[function_of(stack)].add(sums);
      if (caller == StackId::empty) continue;
      graph.callers[function_of(stack)][function_of(caller)].add(sums);
      graph.callees[function_of(caller)][function_of(stack)].add(sums);
    }
    return graph;
  }

  formats::Table function_table(std::string title, const SumsByFunction& functions) const {
    formats::Table table = empty_table(std::move(title));
    for (const auto& [function, sums] : ranked(functions, &CallSums::self_ns))
      table.rows.push_back(row(sums, profile_[function].name));
    return table;
  }

  formats::Table graph_table(CallGraph& graph) const {
    formats::Table table = empty_table("Each function, between its callers (from) and its callees (to)");
    const auto add_rows = [&](const SumsByFunction& others, const std::string& relation) {
      for (const auto& [other, sums] : ranked(others, &CallSums::inclusive_ns))
        table.rows.push_back(row(sums, relation + profile_[other].name));
    };
    const std::vector<std::string> places = places_of_functions();
    for (const auto& [function, sums] : ranked(graph.functions, &CallSums::inclusive_ns)) {
      table.rows.emplace_back();
      add_rows(graph.callers[function], "  from ");
      table.rows.push_back(row(sums, profile_[function].name + places[index_of(function)]));
      add_rows(graph.callees[function], "  to ");
    }
    return table;
  }

 private:
  static formats::Table empty_table(std::string title) {
    return {std::move(title),
            {{"Calls", "count"},
             {"Non-recursive", "count"},
             {"Self", "nanoseconds"},
             {"Inclusive", "nanoseconds"},
             {"Function", ""}}};
  }

  static std::vector<formats::Table::Cell> row(const CallSums& sums, std::string text) {
    return {static_cast<double>(sums.calls), static_cast<double>(sums.outermost_calls),
            static_cast<double>(sums.self_ns), static_cast<double>(sums.inclusive_ns), std::move(text)};
  }

  static std::vector<std::pair<FunctionId, CallSums>> ranked(const SumsByFunction& functions,
                                                             std::int64_t CallSums::*by) {
    std::vector<std::pair<FunctionId, CallSums>> rows(functions.begin(), functions.end());
    std::ranges::stable_sort(rows, std::greater(), [by](const auto& entry) { return entry.second.*by; });
    return rows;
  }

  FunctionId function_of(StackId stack) const { return profile_[profile_[stack].frame].function; }

  std::vector<std::string> places_of_functions() const {
    std::vector<std::string> places(profile_.functions().size());
    for (const profile::Frame& frame : profile_.frames()) {
      if (const std::string& file = profile_[frame.function].file; !file.empty())
        places[index_of(frame.function)] = fmt::format("  {}:{}", file, frame.line);
    }
    return places;
  }

  void find_recursion() {
    std::vector<int> open(profile_.functions().size());
    profile::walk_stacks(
        profile_,
        [&](StackId stack) { is_recursive_[index_of(stack)] = open[index_of(function_of(stack))]++ > 0; },
        [&](StackId stack) { --open[index_of(function_of(stack))]; });
  }

  const profile::Profile& profile_;
  std::vector<bool> is_recursive_;                // by stack: its function is among its callers
  std::vector<std::optional<CallSums>> pending_;  // by stack; all empty between graphs
};

}  // namespace

CallTables tabulate_calls(const profile::Profile& profile) {
  CallTabulator tabulator(profile);
  std::vector<std::size_t> samples(profile.samples().size());
  std::iota(samples.begin(), samples.end(), 0);
  CallGraph graph = tabulator.graph_of(samples);

  CallTables tables{tabulator.function_table("Functions by self time", graph.functions)};
  tables.text =
      formats::table_text(tables.costliest) + '\n' + formats::table_text(tabulator.graph_table(graph));
  constexpr std::size_t most_shown = 30;
  tables.costliest.rows.resize(std::min(tables.costliest.rows.size(), most_shown));

  std::map<profile::ThreadId, std::vector<std::size_t>> by_thread;
  for (const std::size_t sample : samples) by_thread[profile.samples()[sample].thread].push_back(sample);
  if (by_thread.size() < 2) return tables;
  for (const auto& [id, its_samples] : by_thread) {
    const profile::Thread& thread = profile[id];
    const std::string title = fmt::format("Thread {} ({}) of process {} ({})", thread.tid, thread.thread_name,
                                          thread.pid, thread.process_name);
    tables.text += '\n' + formats::table_text(
                              tabulator.function_table(title, tabulator.graph_of(its_samples).functions));
  }
  return tables;
}

}  // namespace caseprof::profilers
