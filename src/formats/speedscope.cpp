#include "formats/speedscope.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "formats/flame_tree.hpp"
#include "formats/writers.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace {

nlohmann::json speedscope_profile(const FlameTree& tree, const profile::Metric& metric) {
  const int decimals = text::decimals_in(metric.unit);
  const auto weight_of = [decimals](std::int64_t value) {
    return decimals == 0 ? nlohmann::json(value)
                         : nlohmann::json(static_cast<double>(value) / std::pow(10, decimals));
  };
  auto samples = nlohmann::json::array();
  auto weights = nlohmann::json::array();
  std::vector<std::uint32_t> stack;
  for (const FlameTree::Box& box : tree.boxes) {
    stack.resize(box.depth);
    if (box.depth > 0) stack.back() = box.name - 1;  // the root has no frame
    if (box.self == 0) continue;
    samples.push_back(stack);
    weights.push_back(weight_of(box.self));
  }
  return {{"type", "sampled"},
          {"name", text::printable(metric.name)},
          {"unit", text::nanoseconds_in(metric.unit) || metric.unit == "bytes" ? metric.unit : "none"},
          {"startValue", 0},
          {"endValue", weight_of(tree.boxes.front().total)},
          {"samples", std::move(samples)},
          {"weights", std::move(weights)}};
}

}  // namespace

std::string write_speedscope(const profile::Profile& profile, std::string_view title) {
  auto frames = nlohmann::json::array();
  auto profiles = nlohmann::json::array();
  for (std::size_t metric = 0; metric < profile.metrics().size(); ++metric) {
    const FlameTree tree = build_flame_tree(profile, metric);
    profiles.push_back(speedscope_profile(tree, profile.metrics()[metric]));
    if (metric > 0) continue;  // every tree has the same names
    for (const FlameTree::Name& name : std::span(tree.names).subspan(1))
      frames.push_back({{"name", text::printable(name.text)}});
  }
  const nlohmann::json file{{"$schema", "https://www.speedscope.app/file-format-schema.json"},
                            {"exporter", "caseprof"},
                            {"name", text::printable(title)},
                            {"activeProfileIndex", profile.default_metric},
                            {"shared", {{"frames", std::move(frames)}}},
                            {"profiles", std::move(profiles)}};
  return file.dump() + '\n';
}

extern const Writer speedscope_writer{.name = "speedscope",
                                      .extension = ".speedscope.json",
                                      .holds_every_metric = true,
                                      .write = write_speedscope};

}  // namespace caseprof::formats
