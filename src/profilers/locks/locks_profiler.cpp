// Which locks threads waited for, and whose holding made them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "profilers/locks/lock_report.hpp"
#include "profilers/probe_gaps.hpp"
#include "profilers/registry.hpp"
#include "profilers/stored_totals.hpp"
#include "record/locks/locks.hpp"

namespace caseprof::profilers {
namespace {

class LocksProfiler : public Profiler, private record::LockListener {
 public:
  explicit LocksProfiler(const Context& context)
      : context_(context),
        probe_gaps_(context.recording),
        source_(context.recording.source<record::Locks>()) {
    probe_gaps_.preload();
  }
  ~LocksProfiler() override {
    is_stopped_ = true;
    source_.unsubscribe(*this);
  }

  void start() override {
    probe_gaps_.start();
    source_.subscribe(*this, context_.window);
  }

  void stop(const Charge& /*charge*/) override {
    source_.unsubscribe(*this);
    for (const std::string& problem : probe_gaps_.problems()) gaps_.insert(problem);
    for (const auto& process : probe_gaps_.unprobed()) gaps_.insert(process.name + " " + process.reason());
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const LocksProfiler&>(earlier);
    totals_.absorb(other.totals_);
    gaps_.insert(other.gaps_.begin(), other.gaps_.end());
    saw_any_ = saw_any_ || other.saw_any_;
    has_raw_waits_ = has_raw_waits_ || other.has_raw_waits_;
  }

  Findings write(const std::filesystem::path& case_folder) override {
    using results::NoticeCause;
    results::ProfileSummary summary;
    if (!saw_any_ && gaps_.empty())
      gaps_.insert(
          "no process had caseprof's library loaded. Start the program with `caseprof run -p locks`.");
    for (const std::string& gap : gaps_)
      summary.notices.push_back(
          notice(saw_any_ ? NoticeCause::missed_locks : NoticeCause::locks_unseen, {.detail = gap}));
    if (!saw_any_) return {std::nullopt, std::move(summary)};
    if (has_raw_waits_) summary.notices.push_back(notice(NoticeCause::raw_futexes));

    NamedLocks named = totals_.name(context_.recording);
    add_notices(summary.notices, named.notices);
    named.profile.notes = {
        "Every wait for a pthread mutex, read-write lock or spin lock. Raw futexes, semaphores and the C "
        "library's own "
        "locks are unseen."};
    write_lock_report(case_folder, named.profile, named.longest, named.deadlocks, summary);
    constexpr std::int64_t ns_per_contention = 700;  // with the stacks of its waiter and its holder
    return {.profile = std::move(named.profile),
            .summary = std::move(summary),
            .added_ns = totals_.contentions() * ns_per_contention,
            .diagnosis = fmt::format("{}", fmt::join(named.deadlocks, "\n"))};
  }

 private:
  void on_wait(const record::ProbedProcess& process, const record::LockWait& wait) override {
    if (is_stopped_ || wait.causes.empty()) return;
    const record::Window& window = context_.window;
    const std::int64_t end_ns = std::min(wait.causes.back().until_ns, window.end_ns());
    if (end_ns < wait.start_ns || !window.contains(process.pid(), wait.tid, end_ns)) return;
    const record::CallPath unseen = context_.recording.tree().push(
        record::CallPath::empty,
        wait.is_between_processes ? profile::other_process_frame : profile::unseen_holder_frame);
    totals_.add(wait, window.start_ns(), end_ns, {unseen, wait.waiter.thread});
  }

  void on_process_end(const record::ProbedProcess& process,
                      std::vector<record::Deadlock> deadlocks) override {
    const wire::LockState& state = process.channel().locks;
    if (process.is_damaged()) {
      gaps_.insert(process.damage_report());
    } else if (state.is_bypassed.load() != 0) {
      gaps_.insert(
          process.name() +
          " finds its locking functions before libcaseprof. Link libcaseprof into the executable, or use "
          "`caseprof run -p locks`.");
      return;
    }
    saw_any_ = true;
    has_raw_waits_ = has_raw_waits_ || state.has_raw_waits.load() != 0;
    for (record::Deadlock& deadlock : deadlocks) totals_.add(std::move(deadlock));
  }

  Context context_;
  ProbeGaps probe_gaps_;
  record::Locks& source_;
  LockTotals totals_;
  std::set<std::string> gaps_;  // why waits may be missing
  bool saw_any_ = false;
  bool has_raw_waits_ = false;
  bool is_stopped_ = false;  // so the window may be gone
};

void tabulate_locks_rounds(const RoundSum& sum, results::ProfileSummary& summary) {
  LongestWaits longest;
  for_stored_totals(sum, [&longest](const nlohmann::json& round) {
    for (const auto& [name, longest_ns] : round.get<LongestWaits>())
      longest[name] = std::max(longest[name], longest_ns);
  });
  write_lock_report(sum.folder, *sum.profile, longest, {}, summary);
}

}  // namespace

extern const ProfilerKind locks_profiler_kind{
    .name = "locks",
    .prepare = prepare<LocksProfiler>,
    .traits = {.follows_timed_loop = true},
    .tabulate_rounds = tabulate_locks_rounds,
    .budget_keys = {{"lock-wait", BudgetLimit::time, "caused_wait"},
                    {"contentions", BudgetLimit::count, "contentions"}}};

}  // namespace caseprof::profilers
