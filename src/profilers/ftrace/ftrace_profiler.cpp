#include "profilers/ftrace/ftrace_profiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/quantity.hpp"
#include "os/files.hpp"
#include "profilers/ftrace/event_pages.hpp"
#include "profilers/ftrace/event_tally.hpp"
#include "profilers/ftrace/trace_file.hpp"
#include "record/trace/tracer.hpp"

namespace caseprof::profilers {
namespace {

namespace trace = record::trace;

constexpr std::int64_t ns_per_traced_event = 400;
constexpr std::size_t most_trace_rows = 30;  // in case.json; the text file has them all

trace::Request trace_request(const Settings& settings) {
  return {settings.tracepoints.empty() ? std::vector<std::string>{"syscalls"} : settings.tracepoints,
          settings.trace_buffer_kib, settings.machine_wide};
}

formats::Table first_rows_of(formats::Table table) {
  if (table.rows.size() <= most_trace_rows) return table;
  table.title += fmt::format(" (the first {} of {})", most_trace_rows, table.rows.size());
  table.rows.resize(most_trace_rows);
  return table;
}

class FtraceProfiler : public Profiler, private trace::EventListener {
 public:
  explicit FtraceProfiler(const Context& context)
      : settings_(context.settings),
        tracer_(std::make_unique<trace::Tracer>(context.recording, context.window, trace_request(settings_),
                                                static_cast<EventListener&>(*this))),
        tally_(tracer_->tracepoints()) {}

  void start() override { tracer_->start(); }

  void stop(const Charge& /*charge*/) override {
    outcome_ = tracer_->finish();
    tracer_.reset();
    pages_.finish();
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const FtraceProfiler&>(earlier);
    tally_.absorb(other.tally_);
    pages_.absorb(other.pages_);
    results::add_new_texts(outcome_.warnings, other.outcome_.warnings);
    outcome_.dropped_events += other.outcome_.dropped_events;
    outcome_.thread_names.insert(other.outcome_.thread_names.begin(), other.outcome_.thread_names.end());
  }

  Findings write(const std::filesystem::path& case_folder) override {
    const std::int64_t events = tally_.total();
    const std::int64_t dropped = outcome_.dropped_events;
    results::ProfileSummary summary{.files = {"trace.dat", "ftrace.txt"}};
    for (const std::string& warning : outcome_.warnings)
      summary.notices.push_back(notice(results::NoticeCode::other, warning));
    summary.figures = {{"events", "count", events}, {"dropped events", "count", dropped}};
    summary.headline =
        formats::counted(events, "event") + (settings_.machine_wide ? " of the whole machine" : "");
    if (dropped > 0) {
      summary.headline += ", " + formats::format_quantity(static_cast<double>(dropped), "count") + " dropped";
      summary.notices.push_back(notice(results::NoticeCause::dropped_events,
                                       {.limit = settings_.trace_buffer_kib, .amount = dropped}));
    }

    std::string text = summary.headline + "\n";
    for (const std::string& warning : sentences_of(summary.notices)) text += warning + "\n";
    for (const formats::Table& table : {tally_.system_call_table(), tally_.event_table()}) {
      if (table.rows.empty()) continue;
      text += "\n" + formats::table_text(table);
      summary.tables.push_back(first_rows_of(table));
    }
    os::write_file(case_folder / "ftrace.txt", text);
    write_trace_file(case_folder / "trace.dat", pages_, tally_.events_seen(), outcome_.thread_names);
    return {std::nullopt, std::move(summary), (events + dropped) * ns_per_traced_event};
  }

 private:
  void on_event(const trace::Event& event) override {
    tally_.add(event);
    pages_.add(event);
  }

  void on_gap(const trace::Gap& gap) override {
    tally_.add(gap);
    pages_.add(gap);
  }

  Settings settings_;
  std::unique_ptr<trace::Tracer> tracer_;  // null once stopped
  EventTally tally_;
  EventPages pages_;
  trace::Tracer::Outcome outcome_;
};

}  // namespace

std::unique_ptr<Profiler> prepare_ftrace_profiler(const Context& context) {
  return std::make_unique<FtraceProfiler>(context);
}

}  // namespace caseprof::profilers
