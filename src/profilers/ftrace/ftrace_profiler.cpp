#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "profilers/ftrace/event_pages.hpp"
#include "profilers/ftrace/event_tally.hpp"
#include "profilers/ftrace/trace_file.hpp"
#include "profilers/registry.hpp"
#include "profilers/stored_totals.hpp"
#include "record/trace/tracer.hpp"
#include "text/quantity.hpp"

namespace caseprof::profilers {
namespace {

namespace trace = record::trace;

constexpr std::int64_t ns_per_traced_event = 400;

trace::Request trace_request(const Settings& settings) {
  return {settings.tracepoints.empty() ? std::vector<std::string>{"syscalls"} : settings.tracepoints,
          settings.trace_buffer_kib, settings.machine_wide};
}

class FtraceProfiler : public Profiler, private trace::EventListener {
 public:
  explicit FtraceProfiler(const Context& context)
      : settings_(context.settings),
        tracer_(std::make_unique<trace::Tracer>(context.recording, context.window, trace_request(settings_),
                                                static_cast<EventListener&>(*this))),
        totals_{.is_machine_wide = settings_.machine_wide},
        tally_(tracer_->tracepoints(), totals_) {}

  void start() override { tracer_->start(); }

  void stop(const Charge& /*charge*/) override {
    outcome_ = tracer_->finish();
    tracer_.reset();
    pages_.finish();
    totals_.dropped_events = outcome_.dropped_events;
    events_seen_ = tally_.events_seen();
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const FtraceProfiler&>(earlier);
    totals_.absorb(other.totals_);
    events_seen_.insert(other.events_seen_.begin(), other.events_seen_.end());
    pages_.absorb(other.pages_);
    results::add_new_texts(outcome_.warnings, other.outcome_.warnings);
    outcome_.thread_names.insert(other.outcome_.thread_names.begin(), other.outcome_.thread_names.end());
  }

  Findings write(const std::filesystem::path& case_folder) override {
    const std::int64_t dropped = totals_.dropped_events;
    results::ProfileSummary summary{.files = {"trace.dat"}};
    for (const std::string& warning : outcome_.warnings)
      summary.notices.push_back(notice(results::NoticeCode::other, warning));
    if (dropped > 0) {
      summary.notices.push_back(notice(results::NoticeCause::dropped_events,
                                       {.limit = settings_.trace_buffer_kib, .amount = dropped}));
    }
    write_trace_tables(case_folder, totals_, summary);
    store_totals(case_folder, "ftrace", encode_trace_totals(totals_));
    std::vector<trace::EventName> events;
    events.reserve(events_seen_.size());
    for (const auto& [name, event] : events_seen_) events.push_back(event);
    write_trace_file(case_folder / "trace.dat", pages_, events, outcome_.thread_names);
    return {std::nullopt, std::move(summary), (totals_.event_count() + dropped) * ns_per_traced_event};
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
  TraceTotals totals_;
  EventTally tally_;
  std::map<std::string, trace::EventName> events_seen_;
  EventPages pages_;
  trace::Tracer::Outcome outcome_;
};

void tabulate_ftrace_rounds(const RoundSum& sum, results::ProfileSummary& summary) {
  TraceTotals totals;
  for_stored_totals(sum,
                    [&totals](const nlohmann::json& round) { totals.absorb(decode_trace_totals(round)); });
  write_trace_tables(sum.folder, totals, summary);
}

}  // namespace

extern const ProfilerKind ftrace_profiler_kind{.name = "ftrace",
                                               .prepare = prepare<FtraceProfiler>,
                                               .traits = {.attaches = true, .traces_kernel = true},
                                               .tabulate_rounds = tabulate_ftrace_rounds,
                                               .implied_by = "tracepoint"};

}  // namespace caseprof::profilers
