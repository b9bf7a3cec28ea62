#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/own_code.hpp"
#include "formats/sample_types.hpp"
#include "os/files.hpp"
#include "profile/fold.hpp"
#include "profilers/calls/call_tables.hpp"
#include "profilers/probe_gaps.hpp"
#include "profilers/registry.hpp"
#include "profilers/stack_totals.hpp"
#include "record/probe/call_counts.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::profilers {
namespace {

using results::NoticeCause;

void explain_call_markers(const profile::Profile& profile, results::Notices& notices) {
  const auto has = [&](std::string_view marker) {
    return std::ranges::any_of(profile.functions(), [&](const profile::Function& function) {
      return function.name.starts_with(marker);
    });
  };
  if (has(record::deeper_calls_frame)) {
    notices.push_back(notice(NoticeCause::deep_calls, {.subject = std::string(record::deeper_calls_frame),
                                                       .limit = wire::CallState::deepest_path}));
  }
  if (has(profile::truncated_frame))
    notices.push_back(notice(NoticeCause::many_call_paths, {.limit = record::most_call_paths}));
  if (has(record::unknown_code_prefix)) notices.push_back(notice(NoticeCause::hidden_mappings));
}

void write_call_tables(const std::filesystem::path& case_folder, const profile::Profile& profile,
                       const std::string& heading, results::ProfileSummary& summary) {
  CallTables tables = tabulate_calls(profile);
  std::string text = heading + '\n';
  for (const std::string& warning : sentences_of(summary.notices)) text += text::printable(warning) + '\n';
  os::write_file(case_folder / summary.files.emplace_back("calls.txt"), text + '\n' + tables.text);
  summary.tables.push_back(std::move(tables.costliest));
}

class CallsProfiler : public Profiler, private record::CallListener {
 public:
  explicit CallsProfiler(const Context& context)
      : context_(context),
        clock_(context.settings.clock),
        probe_gaps_(context.recording),
        source_(context.recording.source<record::CallCounts>()) {
    probe_gaps_.preload();
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out
  ~CallsProfiler() override { source_.unsubscribe(*this); }

  void start() override {
    probe_gaps_.start();
    source_.subscribe(*this, context_.window,
                      clock_ == Clock::cpu ? wire::CallState::cpu_bit : wire::CallState::wall_bit);
  }

  void stop(const Charge& /*charge*/) override {
    source_.unsubscribe(*this);
    for (const std::string& problem : probe_gaps_.problems()) gaps_.insert(problem);
    for (const auto& process : probe_gaps_.unprobed()) gaps_.insert(process.name + " " + process.reason());
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const CallsProfiler&>(earlier);
    totals_.add(other.totals_);
    gaps_.insert(other.gaps_.begin(), other.gaps_.end());
    missed_calls_ += other.missed_calls_;
    is_instrumented_ = is_instrumented_ || other.is_instrumented_;
    mixes_clocks_ = other.mixes_clocks_ || other.clock_ != clock_;
  }

  Findings write(const std::filesystem::path& case_folder) override {
    results::Notices notices = gap_notices();
    if (!is_instrumented_) {
      // A program that could not be looked into may well have the flag.
      if (gaps_.empty()) notices.push_back(notice(NoticeCause::not_instrumented));
      return {std::nullopt, {.notices = std::move(notices)}};
    }
    profile::Profile named(
        {formats::sample_type("calls", "count"), formats::sample_type("time", "nanoseconds")});
    add_notices(notices, totals_.add_to(named, context_.recording));
    // The name of a function's first instruction includes whatever was inlined there, which was not called.
    profile::Profile profile = profile::without_inlined_frames(named);
    analysis::clear_observers_calls(profile);
    explain_call_markers(profile, notices);
    if (mixes_clocks_) notices.push_back(notice(NoticeCause::mixed_clocks));

    const std::int64_t calls = profile.total(calls_column);
    profile.default_metric = call_time_column;
    profile.notes = {fmt::format(
        "{} calls of Python functions and of those built with -finstrument-functions. Times are on the {} "
        "clock, and include the "
        "hooks' own.",
        text::format_quantity(static_cast<double>(calls), "count"), clock_ == Clock::cpu ? "CPU" : "wall")};

    results::ProfileSummary summary{
        .notices = std::move(notices),
        .figures = {{"calls", "count", calls, {.growth = profile::Growth::ignored}}}};
    write_call_tables(case_folder, profile, profile.notes.front(), summary);

    constexpr std::int64_t wall_ns_per_call = 30;
    constexpr std::int64_t cpu_ns_per_call = 600;
    return {std::move(profile), std::move(summary),
            calls * (clock_ == Clock::cpu ? cpu_ns_per_call : wall_ns_per_call)};
  }

 private:
  results::Notices gap_notices() const {
    results::Notices notices;
    for (const std::string& gap : gaps_)
      notices.push_back(
          notice(is_instrumented_ ? NoticeCause::missed_calls : NoticeCause::calls_unseen, {.detail = gap}));
    if (missed_calls_ > 0) {
      notices.push_back(notice(
          NoticeCause::no_room_for_calls,
          {.limit = wire::CallState::thread_capacity, .amount = static_cast<std::int64_t>(missed_calls_)}));
    }
    return notices;
  }

  void on_gain(const record::CallGain& gain) override {
    const std::int64_t time_ns = clock_ == Clock::cpu ? gain.cpu_ns : gain.wall_ns;
    if (gain.calls == 0 && time_ns == 0) return;
    const std::span<std::int64_t> sums = totals_[{gain.path, gain.thread}];
    sums[calls_column] += gain.calls;
    sums[call_time_column] += time_ns;
  }

  void on_missed_calls(std::uint64_t count) override { missed_calls_ += count; }

  void on_process_end(const record::ProbedProcess& process) override {
    is_instrumented_ = is_instrumented_ || process.channel().calls.is_instrumented.load() != 0;
    if (process.is_damaged())
      gaps_.insert(process.damage_report());
    else if (process.channel().calls.lacks_memory.load() != 0)
      gaps_.insert(process.memory_report("calls"));
    else if (process.channel().python.misses_calls.load() != 0)
      gaps_.insert(process.name() +
                   " has taken Python's hooks for calls for itself, so some of its calls are missing. Use "
                   "Python 3.12 or later, and leave a tool id of sys.monitoring free.");
  }

  Context context_;
  Clock clock_;
  ProbeGaps probe_gaps_;
  record::CallCounts& source_;
  StackTotals totals_{2};
  std::set<std::string> gaps_;  // why calls may be missing
  std::uint64_t missed_calls_ = 0;
  bool is_instrumented_ = false;
  bool mixes_clocks_ = false;
};

void tabulate_calls_rounds(const RoundSum& sum, results::ProfileSummary& summary) {
  const std::string heading = fmt::format("The sum of {}.", text::counted(std::ssize(sum.rounds), "round"));
  write_call_tables(sum.folder, *sum.profile, heading, summary);
}

}  // namespace

extern const ProfilerKind calls_profiler_kind{
    .name = "calls",
    .prepare = prepare<CallsProfiler>,
    .tabulate_rounds = tabulate_calls_rounds,
    .budget_keys = {{"calls", BudgetLimit::count_by_function, "calls"}}};

}  // namespace caseprof::profilers
