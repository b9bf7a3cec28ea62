#include "formats/pstats.hpp"

#include <bit>
#include <cmath>

#include "formats/writers.hpp"
#include "profile/call_graph.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace {

// The few types of Python's marshal format that a pstats file needs.
class Marshal {
 public:
  void begin_dictionary() { bytes_ += '{'; }
  void end_dictionary() { bytes_ += '0'; }
  void begin_tuple(std::int32_t size) { put('(', size); }
  void number(double value) { put('g', value); }
  void text(std::string_view value) {
    const std::string valid = text::printable(value);
    put('u', static_cast<std::int32_t>(valid.size()));
    bytes_ += valid;
  }
  // As digits of 15 bits, which hold any count.
  void count(std::int64_t value) {
    constexpr int digit_bits = 15;
    auto rest = static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
    put('l', static_cast<std::int32_t>((std::bit_width(rest) + digit_bits - 1) / digit_bits));
    for (; rest != 0; rest >>= digit_bits) put_raw(static_cast<std::uint16_t>(rest % (1U << digit_bits)));
  }
  std::string bytes() && { return std::move(bytes_); }

 private:
  template <typename Plain>
  void put_raw(Plain value) {
    static_assert(std::endian::native == std::endian::little);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <typename Plain>
  void put(char type, Plain value) {
    bytes_ += type;
    put_raw(value);
  }

  std::string bytes_;
};

}  // namespace

std::string write_pstats(const profile::Profile& profile) {
  const profile::CallGraph graph = profile::build_call_graph(profile, profile.default_metric);
  const std::string& unit = profile.metrics()[profile.default_metric].unit;
  const double scale = text::nanoseconds_in(unit).value_or(1e9) / 1e9 / std::pow(10, text::decimals_in(unit));
  std::vector<std::vector<const profile::CallGraph::Edge*>> edges_to(graph.nodes.size());
  for (const profile::CallGraph::Edge& edge : graph.edges) edges_to[edge.callee].push_back(&edge);

  Marshal out;
  const auto put_key = [&](const profile::CallGraph::Node& node) {
    const profile::Function& function = profile[node.function];
    out.begin_tuple(3);
    // With no file and no line, pstats prints the name alone.
    out.text(function.file.empty() ? "~" : function.file);
    out.count(function.file.empty() ? 0 : node.line);
    out.text(function.name);
  };
  const auto put_times = [&](const profile::CallGraph::Cost& cost) {
    out.number(static_cast<double>(cost.self) * scale);
    out.number(static_cast<double>(cost.inclusive) * scale);
  };
  out.begin_dictionary();
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const profile::CallGraph::Node& node = graph.nodes[index];
    put_key(node);
    out.begin_tuple(5);
    out.count(node.cost.outermost_calls);
    out.count(node.cost.calls);
    put_times(node.cost);
    out.begin_dictionary();
    for (const profile::CallGraph::Edge* edge : edges_to[index]) {
      put_key(graph.nodes[edge->caller]);
      // Here the two counts are the other way round.
      out.begin_tuple(4);
      out.count(edge->cost.calls);
      out.count(edge->cost.outermost_calls);
      put_times(edge->cost);
    }
    out.end_dictionary();
  }
  out.end_dictionary();
  return std::move(out).bytes();
}

extern const Writer pstats_writer{.name = "pstats", .extension = ".pstat", .write = untitled<write_pstats>};

}  // namespace caseprof::formats
