#include "report/history_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "compare/metric_change.hpp"
#include "report/comparison_phrases.hpp"
#include "report/history_chart.hpp"
#include "report/phrases.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"
#include "web/history.css.hpp"

namespace caseprof::report {
namespace {

using revisions::Step;
using revisions::Timeline;
using text::escape_markup;

constexpr std::string_view history_pattern = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>caseprof history</title>
<style>
{}</style>
<main>
<h1>caseprof history</h1>
<p class="note">A step is a change of at least {:g}% from one commit to the next, in a count that repeats. {}</p>
{}</main>
)";

std::string commit_text(const Timeline& timeline, const Step& step) {
  std::string words = timeline.commits[step.commit]->commit.title();
  std::vector<std::string> others;
  others.reserve(step.doubtful.size());
  for (const std::size_t place : step.doubtful)
    others.push_back(timeline.commits[place]->commit.short_name());
  return others.empty() ? words : fmt::format("{} (or {}, not measured)", words, text::listed(others, "or"));
}

std::string function_text(const Step& step) {
  constexpr std::size_t name_columns = 70;
  return step.cause ? place_text(*step.cause, name_columns) : "no clear cause";
}

// The counts that ever were above zero, and the time where the main count is missing or does not repeat.
std::vector<compare::MetricKind> charted_metrics(const std::vector<const revisions::MeasuredCase*>& runs) {
  const bool is_counted = std::ranges::all_of(runs, [](const revisions::MeasuredCase* run) {
    return run->metrics.empty() ||
           std::ranges::any_of(run->metrics, [](const revisions::MeasuredMetric& metric) {
             return metric.kind.witness == compare::Witness::count && compare::is_steady(metric.repeats);
           });
  });
  std::vector<compare::MetricKind> kinds;
  for (const revisions::MeasuredCase* run : runs) {
    for (const revisions::MeasuredMetric& metric : run->metrics) {
      const bool is_wanted = metric.value > 0 && (metric.is_exact || !is_counted);
      if (is_wanted && std::ranges::count(kinds, metric.kind.name, &compare::MetricKind::name) == 0)
        kinds.push_back(metric.kind);
    }
  }
  return kinds;
}

std::string case_section(const Timeline& timeline, const results::CaseId& id,
                         const std::vector<const revisions::MeasuredCase*>& runs) {
  std::string html = fmt::format(R"(<section class="case"><h3>{}</h3>)", escape_markup(display_name(id)));
  if (const auto missing = std::ranges::count_if(runs, [](const auto* run) { return run->metrics.empty(); });
      missing > 0)
    html += fmt::format(R"(<p class="note">It did not pass in {}.</p>)", text::counted(missing, "commit"));
  for (const compare::MetricKind& kind : charted_metrics(runs)) {
    html += fmt::format(
        "<figure><figcaption>{} per {}{}</figcaption>{}",
        escape_markup(kind.title.empty() ? kind.name : kind.title),
        runs.back()->is_per_iteration ? "iteration" : "run",
        kind.witness == compare::Witness::time ? ", timed once for each commit, so it marks no steps" : "",
        history_chart(timeline, id, kind));
    for (const Step& step : timeline.steps) {
      if (step.id != id || step.kind.name != kind.name) continue;
      html += fmt::format(R"(<p><b class="{}">{}</b> {}: <code>{}</code></p>)",
                          step.cost.after > step.cost.before ? "worse" : "better",
                          percent_text(step.cost.change.value), escape_markup(commit_text(timeline, step)),
                          escape_markup(function_text(step)));
    }
    html += "</figure>";
  }
  return html + "</section>\n";
}

// Those with steps first.
std::string case_sections(const Timeline& timeline) {
  std::map<results::CaseId, std::vector<const revisions::MeasuredCase*>> runs;
  for (const revisions::MeasuredCommit* commit : timeline.commits) {
    for (const revisions::MeasuredCase& measured : commit->cases) runs[measured.id].push_back(&measured);
  }
  std::vector<results::CaseId> ids;
  ids.reserve(runs.size());
  for (const auto& entry : runs) ids.push_back(entry.first);
  std::ranges::stable_sort(ids, [](const auto& left, const auto& right) {
    return ::strverscmp(left.name.c_str(), right.name.c_str()) < 0;
  });
  std::ranges::stable_sort(ids, {}, [&](const results::CaseId& id) {
    return std::ranges::count(timeline.steps, id, &Step::id) == 0;
  });
  std::string html;
  for (const results::CaseId& id : ids) html += case_section(timeline, id, runs[id]);
  return html;
}

std::string table_html(const text::Table& table) {
  std::string html = R"(<div class="scrolls"><table><thead><tr>)";
  const auto cell = [](std::string_view tag, const text::Table::Column& column, const std::string& words) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag, column.unit.empty() ? "" : R"( class="number")",
                       escape_markup(words));
  };
  for (const text::Table::Column& column : table.columns) html += cell("th", column, column.title);
  html += "<tbody>";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (std::size_t index = 0; index < row.size(); ++index)
      html += cell("td", table.columns[index], text::cell_text(row[index], table.columns[index]));
  }
  return html + "</table></div>\n";
}

std::string timeline_html(const Timeline& timeline) {
  std::string html = fmt::format(
      R"(<h2><code>{}</code></h2><p class="note">{}, {}. Counted by {}.</p>)",
      escape_markup(timeline.series.command), text::counted(std::ssize(timeline.commits), "commit"),
      text::counted(std::ssize(timeline.steps), "step"), escape_markup(timeline.series.counter));
  for (std::size_t place = 0; place < timeline.commits.size(); ++place) {
    const revisions::MeasuredCommit& measured = *timeline.commits[place];
    const std::string title = escape_markup(measured.commit.title());
    if (!measured.skipped.empty())
      html +=
          fmt::format(R"(<p class="warning">Skipped {}: {}.</p>)", title, escape_markup(measured.skipped));
    if (std::ranges::count(timeline.breaks, place) > 0)
      html += fmt::format(
          R"(<p class="warning">No step can show at {}: the folder lacks its parent, or other compilers built that.</p>)",
          title);
  }
  if (!timeline.steps.empty()) html += table_html(steps_table(timeline));
  return html + case_sections(timeline);
}

}  // namespace

text::Table steps_table(const Timeline& timeline) {
  text::Table table{.columns = {{"Commit", ""},
                                {"Case", ""},
                                {"Metric", ""},
                                {"Old", "cost"},
                                {"New", "cost"},
                                {"Change", "share"},
                                {"Function", ""}}};
  for (const Step& step : timeline.steps) {
    table.rows.push_back({commit_text(timeline, step), display_name(step.id), step.kind.name,
                          text::format_quantity(step.cost.before, step.kind.unit),
                          text::format_quantity(step.cost.after, step.kind.unit),
                          percent_text(step.cost.change.value), function_text(step)});
  }
  return table;
}

std::string history_page(const std::vector<Timeline>& timelines, double threshold) {
  std::string html;
  for (const Timeline& timeline : timelines) html += timeline_html(timeline);
  return fmt::format(
      history_pattern, web::history_css, 100 * threshold,
      timelines.size() > 1
          ? "Other commands and other counters are charted apart, as their counts do not compare."
          : "",
      html);
}

}  // namespace caseprof::report
