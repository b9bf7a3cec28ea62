#include "formats/callgrind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>

#include "formats/writers.hpp"
#include "profile/call_graph.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace {

// Gives a name its number at first use. That also keeps a name like "(1)" from being taken for one.
class CompressedNames {
 public:
  std::string operator()(std::string_view name) {
    const auto [entry, added] = numbers_.try_emplace(std::string(name), numbers_.size() + 1);
    if (!added) return fmt::format("({})", entry->second);
    return fmt::format("({}) {}", entry->second, name.empty() ? "???" : text::printable(name));
  }

 private:
  tsl::robin_map<std::string, std::size_t> numbers_;
};

class CallgrindWriter {
 public:
  explicit CallgrindWriter(const profile::Profile& profile) : profile_(profile) {
    // Readers sort by the first event.
    metrics_.push_back(profile.default_metric);
    for (std::size_t metric = 0; metric < profile.metrics().size(); ++metric) {
      if (metric != profile.default_metric) metrics_.push_back(metric);
    }
    for (const std::size_t metric : metrics_) graphs_.push_back(profile::build_call_graph(profile, metric));
  }

  std::string write() && {
    put_header();
    const profile::CallGraph& graph = graphs_.front();
    std::vector<std::vector<std::size_t>> edges_from(graph.nodes.size());
    for (std::size_t edge = 0; edge < graph.edges.size(); ++edge)
      edges_from[graph.edges[edge].caller].push_back(edge);
    const auto lines = self_by_line();
    auto line = lines.begin();
    for (std::uint32_t node = 0; node < graph.nodes.size(); ++node) {
      put("\n");
      put_function("", profile_[graph.nodes[node].function]);
      for (; line != lines.end() && line->first.first == node; ++line)
        put_costs(line->first.second, [&line](std::size_t event) { return line->second[event]; });
      for (const std::size_t edge : edges_from[node]) {
        // Readers add up the calls to a function, so a recursive one must bring no cost.
        put_call(graph.edges[edge].callee, graph.edges[edge].cost.calls);
        put_costs(graph.edges[edge].line,
                  [&](std::size_t event) { return graphs_[event].edges[edge].entering; });
      }
    }
    put_roots();
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), pattern, std::forward<Arguments>(arguments)...);
  }

  void put_header() {
    put("# callgrind format\nversion: 1\ncreator: caseprof\n");
    for (const std::string& note : profile_.notes) put("desc: Note: {}\n", text::printable(note));
    if (!profile_.find_metric(profile::Counts::calls))
      put("desc: Note: Calls were not counted; each shows as 1.\n");
    std::string events;
    for (const std::size_t index : metrics_) {
      const profile::Metric& metric = profile_.metrics()[index];
      std::string name = metric.name;
      std::ranges::replace_if(
          name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
      if (name.empty() || std::isalpha(name.front()) == 0) name.insert(0, "e");
      put("event: {} : {} ({})\n", name, text::printable(metric.name), text::printable(metric.unit));
      events += ' ' + name;
    }
    put("positions: line\nevents:{}\nsummary:", events);
    for (const std::size_t metric : metrics_) put(" {}", std::max<std::int64_t>(profile_.total(metric), 0));
    put("\n");
  }

  // By node and line.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::int64_t>> self_by_line() const {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::int64_t>> costs;
    for (std::size_t sample = 0; sample < profile_.samples().size(); ++sample) {
      const profile::StackId stack = profile_.samples()[sample].stack;
      if (stack == profile::StackId::empty) continue;
      const profile::Frame& frame = profile_[profile_[stack].frame];
      const std::uint32_t node = graphs_.front().node_of_function[profile::index_of(frame.function)];
      const bool is_in_its_file =
          profile_[frame.function].file == profile_[graphs_.front().nodes[node].function].file;
      std::vector<std::int64_t>& cost = costs[{node, is_in_its_file ? frame.line : 0}];
      cost.resize(metrics_.size());
      for (std::size_t event = 0; event < cost.size(); ++event)
        cost[event] += profile_.values(sample)[metrics_[event]];
    }
    return costs;
  }

  void put_function(std::string_view prefix, const profile::Function& function) {
    put("{0}ob={1}\n{0}{2}={3}\n{0}fn={4}\n", prefix, modules_(function.module), prefix.empty() ? "fl" : "fi",
        files_(function.file), functions_(function.name));
  }

  // The format has no way to say that the number of calls is unknown.
  void put_call(std::uint32_t callee, std::int64_t calls) {
    const profile::CallGraph::Node& node = graphs_.front().nodes[callee];
    put_function("c", profile_[node.function]);
    put("calls={} {}\n", std::max<std::int64_t>(calls, 1), node.line);
  }

  template <typename CostOf>
  void put_costs(std::uint32_t line, CostOf cost_of) {
    put("{}", line);
    for (std::size_t event = 0; event < metrics_.size(); ++event)
      put(" {}", std::max<std::int64_t>(cost_of(event), 0));
    put("\n");
  }

  // Without a caller, a function that is also called from elsewhere would lose this part of its cost.
  void put_roots() {
    const profile::CallGraph& graph = graphs_.front();
    std::vector<std::int64_t> calls_left;
    calls_left.reserve(graph.nodes.size());
    for (const profile::CallGraph::Node& node : graph.nodes) calls_left.push_back(node.cost.calls);
    for (const profile::CallGraph::Edge& edge : graph.edges) calls_left[edge.callee] -= edge.cost.calls;
    put("\n");
    put_function("", {"[all]"});
    for (std::uint32_t node = 0; node < graph.nodes.size(); ++node) {
      const auto is_root = [node](const profile::CallGraph& each) { return each.nodes[node].as_root != 0; };
      if (std::ranges::none_of(graphs_, is_root)) continue;
      put_call(node, calls_left[node]);
      put_costs(0, [&](std::size_t event) { return graphs_[event].nodes[node].as_root; });
    }
  }

  const profile::Profile& profile_;
  std::vector<std::size_t> metrics_;        // by event
  std::vector<profile::CallGraph> graphs_;  // by event
  CompressedNames modules_, files_, functions_;
  std::string text_;
};

}  // namespace

std::string write_callgrind(const profile::Profile& profile) { return CallgrindWriter(profile).write(); }

extern const Writer callgrind_writer{.name = "callgrind",
                                     .extension = ".callgrind",
                                     .holds_every_metric = true,
                                     .write = untitled<write_callgrind>,
                                     .holds_notes = true};

}  // namespace caseprof::formats
