#include "report/history_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/comparison_phrases.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::report {
namespace {

constexpr double chart_width = 560;
constexpr double chart_height = 150;
constexpr double plot_left = 84;
constexpr double plot_right = chart_width - 30;
constexpr double plot_top = 24;
constexpr double plot_bottom = chart_height - 26;

struct Point {
  std::size_t commit = 0;
  double value = 0;
};

std::vector<Point> points_of(const revisions::Timeline& timeline, const results::CaseId& id,
                             const std::string& name) {
  std::vector<Point> points;
  for (std::size_t place = 0; place < timeline.commits.size(); ++place) {
    const std::vector<revisions::MeasuredCase>& cases = timeline.commits[place]->cases;
    const auto measured = std::ranges::find(cases, id, &revisions::MeasuredCase::id);
    if (measured == cases.end()) continue;
    for (const revisions::MeasuredMetric& metric : measured->metrics) {
      if (metric.kind.name == name) points.push_back({place, metric.value});
    }
  }
  return points;
}

class Chart {
 public:
  Chart(const revisions::Timeline& timeline, const std::vector<Point>& points, std::string unit)
      : timeline_(timeline), unit_(std::move(unit)) {
    const auto [lowest, highest] = std::ranges::minmax(points, {}, &Point::value);
    // A change far below any threshold must not fill the chart.
    constexpr double least_span = 0.1;
    low_ = std::min(lowest.value, highest.value * (1 - least_span));
    high_ = highest.value > 0 ? highest.value : 1;
  }

  std::string axes() const {
    std::string svg;
    for (const double value : {low_, high_}) {
      svg += fmt::format(
          R"(<path class="rule" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)",
          plot_left, y_of(value), plot_right, plot_left - 8, y_of(value) + 4,
          text::escape_markup(text::format_quantity(value, unit_)));
    }
    for (const auto& [place, anchor] :
         {std::pair(std::size_t{0}, "start"), std::pair(timeline_.commits.size() - 1, "end")}) {
      const revisions::Commit& commit = timeline_.commits[place]->commit;
      svg += fmt::format(
          R"(<text x="{:.1f}" y="{}" text-anchor="{}">{}</text>)", x_of(place), chart_height - 6, anchor,
          text::escape_markup(commit.short_name() + ' ' + commit.date.substr(0, commit.date.find('T'))));
    }
    return svg;
  }

  std::string line(const std::vector<Point>& points) const {
    std::string path;
    std::string dots;
    for (const Point& point : points) {
      const bool starts = path.empty() || std::ranges::count(timeline_.breaks, point.commit) > 0;
      path += fmt::format("{}{:.1f} {:.1f}", starts ? 'M' : 'L', x_of(point.commit), y_of(point.value));
      dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"><title>{}</title></circle>)",
                          x_of(point.commit), y_of(point.value), tip(point.commit, point.value));
    }
    return fmt::format(R"(<path class="line" d="{}"/>{})", path, dots);
  }

  std::string mark(const revisions::Step& step) const {
    return fmt::format(
        R"(<g class="step {}"><circle cx="{:.1f}" cy="{:.1f}" r="5"><title>{}</title></circle><text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text></g>)",
        step.cost.after > step.cost.before ? "worse" : "better", x_of(step.commit), y_of(step.cost.after),
        tip(step.commit, step.cost.after), x_of(step.commit), y_of(step.cost.after) - 10,
        percent_text(step.cost.change.value));
  }

 private:
  double x_of(std::size_t commit) const {
    return std::lerp(
        plot_left, plot_right,
        static_cast<double>(commit) / std::max(static_cast<double>(timeline_.commits.size()) - 1, 1.0));
  }
  double y_of(double value) const {
    return std::lerp(plot_bottom, plot_top, (value - low_) / (high_ - low_));
  }
  std::string tip(std::size_t commit, double value) const {
    return text::escape_markup(fmt::format("{}: {}", timeline_.commits[commit]->commit.title(),
                                           text::format_quantity(value, unit_)));
  }

  const revisions::Timeline& timeline_;
  std::string unit_;
  double low_ = 0;
  double high_ = 1;
};

}  // namespace

std::string history_chart(const revisions::Timeline& timeline, const results::CaseId& id,
                          const compare::MetricKind& kind) {
  const std::vector<Point> points = points_of(timeline, id, kind.name);
  const Chart chart(timeline, points, kind.unit);
  std::string marks;
  for (const revisions::Step& step : timeline.steps) {
    if (step.id == id && step.kind.name == kind.name) marks += chart.mark(step);
  }
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}{}{}</svg>)", chart_width,
                     chart_height, text::escape_markup(kind.name + " of " + id.name), chart.axes(),
                     chart.line(points), marks);
}

}  // namespace caseprof::report
