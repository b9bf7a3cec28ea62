#include "report/top_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "analysis/names.hpp"
#include "formats/flame_tree.hpp"
#include "formats/wanted_function.hpp"
#include "os/error.hpp"
#include "profile/call_graph.hpp"
#include "profile/thread_groups.hpp"
#include "report/phrases.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"
#include "text/table.hpp"

namespace caseprof::report {
namespace {

using profile::CallGraph;

// Rows of self and inclusive cost, in front of a name.
class CostTable {
 public:
  CostTable(const profile::Profile& profile, TopLayout layout, bool has_calls)
      : total_(static_cast<double>(profile.total(profile.default_metric))),
        layout_(layout),
        has_calls_(has_calls) {
    const std::string& unit = profile.metrics()[profile.default_metric].unit;
    const std::string number_unit = unit.empty() ? "count" : unit;
    table_.columns = {{"Self", number_unit}, {"", "share"}, {"Inclusive", number_unit}, {"", "share"}};
    if (has_calls) table_.columns.push_back({"Calls", "count"});
    table_.columns.push_back({"Function", ""});
  }

  void add(const CallGraph::Cost& cost, const std::string& prefix, std::string_view name) {
    const auto self = static_cast<double>(cost.self);
    const auto inclusive = static_cast<double>(cost.inclusive);
    auto& row = table_.rows.emplace_back(std::vector<text::Table::Cell>{
        self, text::format_share(self, total_), inclusive, text::format_share(inclusive, total_)});
    if (has_calls_) row.emplace_back(static_cast<double>(cost.calls));
    constexpr std::size_t fewest_name_columns = 24;
    const std::size_t used = (has_calls_ ? 50 : 38) + prefix.size();
    row.emplace_back(
        prefix +
        (layout_.columns == 0
             ? std::string(name)
             : analysis::short_name(name, std::max(layout_.columns, used + fewest_name_columns) - used)));
  }
  void add_remark(const std::string& text) {
    table_.rows.emplace_back(table_.columns.size(), "").back() = text;
  }

  // Cuts the list to the layout's length, and returns how many went.
  template <typename Item>
  std::size_t shorten(std::vector<Item>& items) const {
    const std::size_t left_out =
        layout_.most_rows == 0 ? 0 : items.size() - std::min(items.size(), layout_.most_rows);
    items.resize(items.size() - left_out);
    return left_out;
  }
  void add_left_out(std::size_t count) {
    if (count > 0) add_remark(fmt::format("({} more; --limit 0 shows all)", count));
  }

  std::string text() const { return text::table_text(table_); }

 private:
  text::Table table_;
  double total_;
  TopLayout layout_;
  bool has_calls_;
};

bool counts_calls(const profile::Profile& profile) {
  return profile.find_metric(profile::Counts::calls).has_value();
}

std::vector<const CallGraph::Node*> ranked_nodes(const profile::Profile& profile, const CallGraph& graph,
                                                 bool by_inclusive) {
  std::vector<const CallGraph::Node*> nodes;
  for (const CallGraph::Node& node : graph.nodes) {
    if (node.cost.self != 0 || node.cost.inclusive != 0 || node.cost.calls != 0) nodes.push_back(&node);
  }
  std::ranges::sort(nodes, {}, [&](const CallGraph::Node* node) {
    return std::tuple(-(by_inclusive ? node->cost.inclusive : node->cost.self), -node->cost.inclusive,
                      std::string_view(profile[node->function].name));
  });
  return nodes;
}

class TreePrinter {
 public:
  TreePrinter(const profile::Profile& profile, TopLayout layout)
      : tree_(formats::build_flame_tree(profile, profile.default_metric)),
        callees_(tree_.boxes.size()),
        is_shown_(tree_.boxes.size()),
        table_(profile, layout, false) {
    std::vector<std::size_t> path;
    for (std::size_t index = 0; index < tree_.boxes.size(); ++index) {
      path.resize(tree_.boxes[index].depth);
      if (!path.empty()) callees_[path.back()].push_back(index);
      path.push_back(index);
    }
    choose_heaviest(layout.most_rows);
  }

  std::string text() && {
    std::vector<std::pair<std::size_t, std::size_t>> pending;  // box and indentation
    const auto queue_callees = [&](std::size_t box, std::size_t indentation) {
      std::vector<std::size_t> callees = callees_[box];
      std::ranges::stable_sort(callees, std::greater(),
                               [this](std::size_t callee) { return tree_.boxes[callee].total; });
      std::for_each(callees.rbegin(), callees.rend(), [&](std::size_t callee) {
        if (is_shown_[callee]) pending.emplace_back(callee, indentation);
      });
    };
    for (queue_callees(0, 0); !pending.empty();) {
      const auto [first, indentation] = pending.back();
      pending.pop_back();
      queue_callees(add_run(first, indentation), indentation + 1);
    }
    table_.add_left_out(left_out_);
    return table_.text();
  }

 private:
  // The last box of the run that starts here: each before it only calls the next.
  std::size_t end_of_run(std::size_t box) const {
    while (callees_[box].size() == 1 && tree_.boxes[box].self == 0) ++box;
    return box;
  }

  void choose_heaviest(std::size_t most) {
    std::priority_queue<std::pair<std::int64_t, std::size_t>> offered;
    const auto offer_callees = [&](std::size_t box) {
      for (const std::size_t callee : callees_[box]) offered.emplace(tree_.boxes[callee].total, callee);
    };
    offer_callees(0);
    for (std::size_t count = 0; !offered.empty() && (most == 0 || count < most); ++count) {
      const std::size_t box = offered.top().second;
      offered.pop();
      is_shown_[box] = true;
      offer_callees(end_of_run(box));
    }
    left_out_ = offered.size();
  }

  std::size_t add_run(std::size_t first, std::size_t indentation) {
    constexpr std::size_t most_indentation = 40;
    constexpr std::size_t last_shown = 3;
    const std::string margin(2 * std::min(indentation, most_indentation), ' ');
    const std::size_t last = end_of_run(first);
    for (std::size_t index = first; index <= last; ++index) {
      if (index == first + 1 && last - index > last_shown) {
        table_.add_remark(fmt::format("{}  ({} more frames)", margin, last + 1 - last_shown - index));
        index = last + 1 - last_shown;
      }
      const formats::FlameTree::Box& box = tree_.boxes[index];
      table_.add({box.self, box.total}, margin + (index == first ? "+ " : "  "), tree_.names[box.name].text);
    }
    return last;
  }

  formats::FlameTree tree_;
  std::vector<std::vector<std::size_t>> callees_;
  std::vector<bool> is_shown_;
  std::size_t left_out_ = 0;
  CostTable table_;
};

os::Error no_such_function(const profile::Profile& profile, const std::vector<const CallGraph::Node*>& nodes,
                           const formats::WantedFunction& wanted) {
  formats::NearestFunctions nearest(wanted);
  for (const CallGraph::Node* node : nodes) nearest.consider(profile[node->function].name);
  const std::string suggestion = nearest.suggestion();
  return os::Error(fmt::format("the profile has no function called '{}'. {}", text::printable(wanted.text()),
                               suggestion.empty() ? "List them with --limit 0." : suggestion));
}

}  // namespace

std::string top_heading(const profile::Profile& profile, const std::string& title) {
  const profile::Metric& metric = profile.metrics()[profile.default_metric];
  std::vector<std::string> lines{fmt::format(
      "{}: {} {}", title, metric.name,
      text::format_quantity(static_cast<double>(profile.total(profile.default_metric)), metric.unit))};
  lines.insert(lines.end(), profile.notes.begin(), profile.notes.end());
  if (const std::string others = other_metrics_of(profile); !others.empty())
    lines.push_back(fmt::format("It also has {}; choose with --metric.", others));
  std::string text;
  for (const std::string& line : lines) text += text::printable(line) + '\n';
  return text;
}

std::string top_functions(const profile::Profile& profile, bool by_inclusive, TopLayout layout) {
  const CallGraph graph = profile::build_call_graph(profile, profile.default_metric);
  std::vector<const CallGraph::Node*> nodes = ranked_nodes(profile, graph, by_inclusive);
  CostTable table(profile, layout, counts_calls(profile));
  const std::size_t left_out = table.shorten(nodes);
  for (const CallGraph::Node* node : nodes) table.add(node->cost, "", profile[node->function].name);
  table.add_left_out(left_out);
  return table.text();
}

std::string top_tree(const profile::Profile& profile, TopLayout layout) {
  if (!profile::is_viewed_by_thread(profile)) return TreePrinter(profile, layout).text();
  return TreePrinter(profile::under_thread_titles(profile, profile::group_threads(profile)), layout).text();
}

std::string top_neighbours(const profile::Profile& profile, const std::string& function, TopLayout layout) {
  const CallGraph graph = profile::build_call_graph(profile, profile.default_metric);
  const std::vector<const CallGraph::Node*> nodes = ranked_nodes(profile, graph, true);
  CostTable table(profile, layout, counts_calls(profile));
  using End = std::uint32_t CallGraph::Edge::*;
  const auto add_edges = [&](const CallGraph::Node* node, End own, End other, const std::string& prefix) {
    std::vector<const CallGraph::Edge*> edges;
    for (const CallGraph::Edge& edge : graph.edges) {
      if (&graph.nodes[edge.*own] == node && (edge.cost.inclusive != 0 || edge.cost.calls != 0))
        edges.push_back(&edge);
    }
    std::ranges::stable_sort(edges, std::greater(),
                             [](const CallGraph::Edge* edge) { return edge->cost.inclusive; });
    const std::size_t left_out = table.shorten(edges);
    for (const CallGraph::Edge* edge : edges)
      table.add(edge->cost, prefix, profile[graph.nodes[edge->*other].function].name);
    table.add_left_out(left_out);
  };
  const formats::WantedFunction wanted(function);
  bool has_any = false;
  for (const CallGraph::Node* node : nodes) {
    if (!wanted.matches(profile[node->function].name)) continue;
    if (std::exchange(has_any, true)) table.add_remark("");
    add_edges(node, &CallGraph::Edge::callee, &CallGraph::Edge::caller, "  from ");
    table.add(node->cost, "", profile[node->function].name);
    add_edges(node, &CallGraph::Edge::caller, &CallGraph::Edge::callee, "  to ");
  }
  if (!has_any) throw no_such_function(profile, nodes, wanted);
  return table.text();
}

}  // namespace caseprof::report
