#include "profilers/latency/latency_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "os/files.hpp"
#include "profilers/stored_totals.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::profilers {
namespace {

using analysis::Distribution;
using results::NoticeCause;

using LatencyJson = nlohmann::ordered_json;
using Sequence = Sequences::Sequence;

constexpr const char* timeline_file = "latency.trace.json";
constexpr std::array reported_percents{50U, 90U, 99U};

struct Measure {
  const char* name;
  Distribution StepTimes::*times;
};
constexpr std::array step_measures{Measure{"total", &StepTimes::total}, Measure{"self", &StepTimes::self},
                                   Measure{"offset", &StepTimes::offset}};

struct MismatchWords {
  const char* name;
  const char* what_happened;
};
// In the order of Mismatch.
constexpr std::array<MismatchWords, 7> mismatch_words{{
    {"open_at_parent_end",
     "was still open when the span around it ended. Look for a return or longjmp past its end"},
    {"open_at_exit", "was still open when its thread or program ended"},
    {"open_at_section_end", "was still open when the section ended"},
    {"begun_before_section", "began before the section"},
    {"ended_on_other_thread", "ended on another thread. Keep a span between two suspensions of a coroutine"},
    {"not_open", "was ended when it was not open. End each span once, the innermost first"},
    {"too_deep", "was among too many spans open at once. Look for one that is never ended"},
}};

std::string time_text(std::uint64_t ns) { return text::format_time(static_cast<std::int64_t>(ns)); }

std::string counted_text(std::uint64_t count, std::string_view noun) {
  return text::counted(static_cast<std::int64_t>(count), noun);
}

std::string count_text(std::uint64_t count) {
  return text::format_quantity(static_cast<double>(count), "count");
}

std::string place_of(const record::SpanSite& site) {
  return fmt::format("{}:{}", site.file.substr(site.file.rfind('/') + 1), site.line);
}

LatencyJson site_json(const record::SpanSite& site) {
  return {{"name", text::valid_utf8(site.name)}, {"file", text::valid_utf8(site.file)}, {"line", site.line}};
}

LatencyJson distribution_json(const Distribution& times) {
  if (times.count() == 0) return nullptr;
  LatencyJson json;
  for (const unsigned percent : reported_percents)
    json[fmt::format("p{}", percent)] = times.percentile(percent);
  json.update(
      {{"min", times.min()}, {"max", times.max()}, {"sum", times.sum()}, {"exact", times.is_exact()}});
  return json;
}

LatencyJson sequence_json(const Sequence& sequence, const record::SpanSites& sites) {
  LatencyJson steps;
  for (std::size_t index = 0; index < sequence.first.size(); ++index) {
    const Step& step = sequence.first[index];
    const StepTimes& times = sequence.second[index];
    LatencyJson json = site_json(sites[step.site]);
    json.update({{"kind", step.is(Step::mark) ? "mark" : "span"},
                 {"depth", step.depth},
                 {"count", times.offset.count()},
                 {"unfinished", step.is(Step::mark) ? 0 : times.offset.count() - times.total.count()},
                 {"repeated", step.is(Step::repeated)},
                 {"cut", step.is(Step::cut)}});
    for (const Measure& measure : step_measures)
      json[fmt::format("{}_ns", measure.name)] = distribution_json(times.*measure.times);
    steps.push_back(std::move(json));
  }
  return {{"name", text::valid_utf8(sites[sequence.first.front().site].name)},
          {"count", Sequences::count_of(sequence)},
          {"steps", std::move(steps)}};
}

std::string step_label(const Step& step, const record::SpanSite& site) {
  std::string label = std::string(std::size_t{2} * step.depth, ' ') + text::valid_utf8(site.name);
  if (step.is(Step::mark)) label += " [mark]";
  if (step.is(Step::repeated)) label += " [repeated]";
  if (step.is(Step::unfinished)) label += " [unfinished]";
  if (step.is(Step::cut)) label += " [inner steps cut]";
  return label;
}

// Every finished run of the spans of one name, in whatever sequence.
struct NamedSpan {
  std::string name;
  std::uint64_t outermost_runs = 0;
  Distribution total;
};

// Those that have run as an outermost span, the most often first.
std::vector<NamedSpan> outermost_spans(const std::vector<const Sequence*>& sequences,
                                       const record::SpanSites& sites) {
  std::map<std::string_view, NamedSpan> by_name;
  for (const Sequence* sequence : sequences) {
    const std::string& name = sites[sequence->first.front().site].name;
    if (const std::uint64_t runs = sequence->second.front().total.count(); runs > 0)
      by_name.try_emplace(name, NamedSpan{text::printable(name)}).first->second.outermost_runs += runs;
  }
  for (const Sequence* sequence : sequences) {
    for (std::size_t index = 0; index < sequence->first.size(); ++index) {
      const auto span = by_name.find(sites[sequence->first[index].site].name);
      if (span != by_name.end()) span->second.total.absorb(sequence->second[index].total);
    }
  }
  std::vector<NamedSpan> spans;
  spans.reserve(by_name.size());
  for (auto& [name, span] : by_name) spans.push_back(std::move(span));
  std::ranges::stable_sort(spans, std::greater(), &NamedSpan::outermost_runs);
  return spans;
}

class LatencyReport {
 public:
  LatencyReport(const SpanTotals& totals, const record::SpanSites& sites)
      : totals_(totals),
        sites_(sites),
        sequences_(totals.sequences.most_frequent_first()),
        outermost_(outermost_spans(sequences_, sites)) {
    for (const Sequence* sequence : sequences_) all_runs_ += Sequences::count_of(*sequence);
  }

  std::string json(const std::vector<std::string>& warnings) const {
    LatencyJson sequences = LatencyJson::array();
    for (const Sequence* sequence : sequences_) sequences.push_back(sequence_json(*sequence, sites_));
    LatencyJson mismatches = LatencyJson::array();
    for (const auto& [mismatch, count] : totals_.mismatches) {
      mismatches.push_back(site_json(sites_[mismatch.second]));
      mismatches.back().update({{"kind", words_for(mismatch.first).name}, {"count", count}});
    }
    const LatencyJson whole{
        {"format", 1},
        {"spans", totals_.spans},
        {"marks", totals_.marks},
        {"missed_events", totals_.troubles.missed_for_sites + totals_.troubles.missed_in_handlers},
        {"waited_ns", totals_.troubles.waited_ns},
        {"relative_error", Distribution::relative_error},
        {"timeline",
         {{"events", totals_.timeline.size()},
          {"left_out", totals_.spans + totals_.marks - totals_.timeline.size()}}},
        {"sequences", std::move(sequences)},
        {"mismatches", std::move(mismatches)},
        {"warnings", warnings}};
    return whole.dump(1, ' ', false, LatencyJson::error_handler_t::replace) + '\n';
  }

  std::string text(const std::vector<std::string>& warnings) const {
    std::string text = headline() + '\n';
    for (const std::string& warning : warnings) text += "Warning: " + text::printable(warning) + '\n';
    for (std::size_t rank = 0; rank < sequences_.size(); ++rank)
      text += '\n' + text::table_text(table(rank, Sequences::longest));
    return text;
  }

  std::vector<text::Table> first_tables() const {
    constexpr std::size_t most_tables = 10;
    constexpr std::size_t most_rows = 30;
    std::vector<text::Table> tables;
    for (std::size_t rank = 0; rank < std::min(sequences_.size(), most_tables); ++rank)
      tables.push_back(table(rank, most_rows));
    return tables;
  }

  std::string headline() const {
    if (outermost_.empty()) {
      if (sequences_.empty()) return "no spans";
      return fmt::format("{}, {}", counted_text(totals_.spans, "span"), counted_text(totals_.marks, "mark"));
    }
    const NamedSpan& span = outermost_.front();
    return fmt::format(
        "{} ×{}: p50 {}, p99 {}{}", text::clip(span.name, 40), count_text(span.total.count()),
        time_text(span.total.percentile(50)), time_text(span.total.percentile(99)),
        outermost_.size() > 1 ? fmt::format(" (1 of {} outermost spans)", outermost_.size()) : "");
  }

  std::vector<results::Figure> figures() const {
    std::uint64_t outermost_ns = 0;
    for (const Sequence* sequence : sequences_) outermost_ns += sequence->second.front().total.sum();
    // More spans may only mean that somebody has added some, and a percentile rests on few runs.
    const profile::Meaning counted{.growth = profile::Growth::shown, .is_exact = true};
    const profile::Meaning ranked{.adds = profile::Adds::never, .growth = profile::Growth::shown};
    std::vector<results::Figure> figures{
        {"span_time", "nanoseconds", static_cast<std::int64_t>(outermost_ns)},
        {"spans", "count", static_cast<std::int64_t>(totals_.spans), counted},
        {"marks", "count", static_cast<std::int64_t>(totals_.marks), counted}};
    constexpr std::size_t most_spans = 10;
    for (const NamedSpan& span : std::span(outermost_).first(std::min(outermost_.size(), most_spans))) {
      for (const unsigned percent : {50U, 99U}) {
        figures.push_back({fmt::format("{} p{}", span.name, percent), "nanoseconds",
                           static_cast<std::int64_t>(span.total.percentile(percent)), ranked});
      }
    }
    return figures;
  }

  void add_mismatch_notices(results::Notices& notices) const {
    constexpr std::size_t most_listed = 5;
    std::size_t listed = 0;
    for (const auto& [mismatch, count] : totals_.mismatches) {
      if (listed++ == most_listed) return notices.push_back(notice(NoticeCause::more_mismatches));
      const record::SpanSite& site = sites_[mismatch.second];
      notices.push_back(
          notice(NoticeCause::mismatch,
                 {.subject = text::printable(fmt::format("'{}' at {}", site.name, place_of(site))),
                  .detail = std::string(words_for(mismatch.first).what_happened),
                  .amount = static_cast<std::int64_t>(count)}));
    }
  }

  void add_limit_notices(results::Notices& notices) const {
    std::uint64_t cut = 0;
    for (const Sequence* sequence : sequences_) {
      if (std::ranges::any_of(sequence->first, [](const Step& step) { return step.is(Step::cut); }))
        cut += Sequences::count_of(*sequence);
    }
    if (cut != 0) {
      notices.push_back(notice(NoticeCause::long_sequences,
                               {.detail = fmt::format("a sequence holds {} steps, and all together {}.",
                                                      Sequences::longest, count_text(Sequences::most_steps)),
                                .amount = static_cast<std::int64_t>(cut)}));
    }
    if (totals_.timeline.left_out() != 0) {
      notices.push_back(notice(NoticeCause::long_timeline,
                               {.amount = static_cast<std::int64_t>(totals_.timeline.size()),
                                .whole = static_cast<std::int64_t>(totals_.spans + totals_.marks)}));
    }
  }

  void add_probe_notices(results::Notices& notices) const {
    const auto add = [&](NoticeCause cause, std::uint64_t amount, std::int64_t limit = 0) {
      if (amount != 0)
        notices.push_back(notice(cause, {.limit = limit, .amount = static_cast<std::int64_t>(amount)}));
    };
    const record::SpanTroubles& troubles = totals_.troubles;
    add(NoticeCause::too_many_span_sites, troubles.missed_for_sites, wire::SpanState::site_count - 1);
    add(NoticeCause::spans_in_handlers, troubles.missed_in_handlers);
    constexpr std::uint64_t notable_wait_ns = 1'000'000;
    if (troubles.waited_ns >= notable_wait_ns) add(NoticeCause::span_flood, troubles.waited_ns);
  }

 private:
  static const MismatchWords& words_for(Mismatch mismatch) {
    return mismatch_words.at(static_cast<std::size_t>(mismatch));
  }

  text::Table table(std::size_t rank, std::size_t most_rows) const {
    const auto& [steps, times] = *sequences_[rank];
    const std::uint64_t count = Sequences::count_of(*sequences_[rank]);
    text::Table table{
        fmt::format("Sequence {} of {}: {}, {}", rank + 1, sequences_.size(), counted_text(count, "time"),
                    text::format_share(static_cast<double>(count), static_cast<double>(all_runs_))),
        {{"step"}, {"count", "count"}}};
    if (steps.size() > most_rows)
      table.title += fmt::format("; the first {} of {} steps", most_rows, steps.size());
    for (const Measure& measure : step_measures) {
      for (const unsigned percent : reported_percents)
        table.columns.push_back({fmt::format("{} p{}", measure.name, percent), "nanoseconds"});
    }
    table.columns.push_back({"where"});
    for (std::size_t index = 0; index < std::min(steps.size(), most_rows); ++index)
      table.rows.push_back(row(steps[index], times[index]));
    return table;
  }

  std::vector<text::Table::Cell> row(const Step& step, const StepTimes& times) const {
    std::vector<text::Table::Cell> cells;
    cells.emplace_back(step_label(step, sites_[step.site]));
    cells.emplace_back(static_cast<double>(times.offset.count()));
    for (const Measure& measure : step_measures) {
      const Distribution& values = times.*measure.times;
      for (const unsigned percent : reported_percents) {
        if (values.count() == 0) {
          cells.emplace_back("-");
        } else {
          cells.emplace_back(static_cast<double>(values.percentile(percent)));
        }
      }
    }
    cells.emplace_back(text::valid_utf8(place_of(sites_[step.site])));
    return cells;
  }

  const SpanTotals& totals_;
  const record::SpanSites& sites_;
  std::vector<const Sequence*> sequences_;
  std::vector<NamedSpan> outermost_;
  std::uint64_t all_runs_ = 0;
};

}  // namespace

results::ProfileSummary write_latency_report(const std::filesystem::path& case_folder,
                                             const SpanTotals& totals, const record::SpanSites& sites,
                                             const std::vector<profile::Thread>& threads,
                                             const std::set<std::string>& problems) {
  const LatencyReport report(totals, sites);
  results::ProfileSummary summary;
  for (const std::string& problem : problems)
    summary.notices.push_back(notice(NoticeCause::missed_spans, {.detail = problem}));
  if (totals.timeline.size() == 0) {
    if (problems.empty()) summary.notices.push_back(notice(NoticeCause::no_spans));
  } else {
    os::write_file(case_folder / timeline_file, totals.timeline.trace_events(sites, threads));
    summary.files.emplace_back(timeline_file);
  }
  report.add_probe_notices(summary.notices);
  report.add_mismatch_notices(summary.notices);
  report.add_limit_notices(summary.notices);
  write_latency_tables(case_folder, totals, sites, summary);
  store_totals(case_folder, "latency", encode_span_totals(totals, sites));
  return summary;
}

void write_latency_tables(const std::filesystem::path& case_folder, const SpanTotals& totals,
                          const record::SpanSites& sites, results::ProfileSummary& summary) {
  const LatencyReport report(totals, sites);
  summary.headline = report.headline();
  summary.figures = report.figures();
  summary.tables = report.first_tables();
  summary.files.insert(summary.files.begin(), {"latency.txt", "latency.json"});
  os::write_file(case_folder / "latency.txt", report.text(sentences_of(summary.notices)));
  os::write_file(case_folder / "latency.json", report.json(sentences_of(summary.notices)));
}

}  // namespace caseprof::profilers
