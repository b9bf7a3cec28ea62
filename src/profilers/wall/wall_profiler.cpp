// Where each thread's time went, running or not. A thread's total is the time for which it lived in the
// window.

#include <fmt/format.h>

#include <algorithm>

#include "formats/sample_types.hpp"
#include "os/clock.hpp"
#include "os/machine.hpp"
#include "profilers/registry.hpp"
#include "profilers/sample_gaps.hpp"
#include "profilers/truncations.hpp"
#include "profilers/wall/futex_kinds.hpp"
#include "profilers/wall/thread_ledger.hpp"
#include "text/quantity.hpp"

namespace caseprof::profilers {
namespace {

std::string advice_on_refusal() {
  const std::int64_t scope = os::read_sysctl("kernel/yama/ptrace_scope").value_or(0);
  if (scope >= 2) {
    return fmt::format(
        "kernel.yama.ptrace_scope is {}. {}", scope,
        scope == 2 ? "Set it to 1, or run with CAP_SYS_PTRACE." : "Have the machine boot with a value of 1.");
  }
  std::string text;
  if (scope == 1) {
    text =
        "kernel.yama.ptrace_scope is 1, which hides a process that caseprof did not start. Run `sudo sysctl "
        "kernel.yama.ptrace_scope=0`, or run with CAP_SYS_PTRACE. ";
  }
  return text +
         "A process that is setuid or execute-only, has changed its user or has cleared PR_SET_DUMPABLE can "
         "be read only with CAP_SYS_PTRACE.";
}

class WallProfiler : public Profiler, private record::CpuListener, private record::StretchListener {
 public:
  explicit WallProfiler(const Context& context)
      : context_(context), cpu_(context.recording.source<record::CpuSamples>()) {}
  ~WallProfiler() override { unsubscribe(); }

  void start() override {
    cpu_.subscribe(*this, context_.settings.frequency_hz);
    engine_ = cpu_.engine().traits();
    sampling_.engine = engine_.name;
    gaps_.start(cpu_.engine());
    // Made after the engine, so that it is pumped when that knows the latest mappings.
    states_ = &context_.recording.source<record::ThreadStates>();
    states_->subscribe(*this, context_.settings.frequency_hz);
    started_ns_ = os::now_ns();
  }

  void stop(const Charge& charge) override {
    states_->catch_up();
    gaps_.stop(cpu_.engine(), charge);
    sampling_.lost_samples = gaps_.lost_samples();
    unsubscribe();
    const auto settle = [this](const ThreadLedger& ledger) {
      sampling_.unsampled_ns += ledger.settle(context_.recording.tree(), totals_);
    };
    // Views take the first sample's thread for the main one.
    if (const auto first = ledgers_.extract(first_tid_)) settle(first.mapped());
    for (const auto& [tid, ledger] : ledgers_) settle(ledger);
    ledgers_.clear();
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const WallProfiler&>(earlier);
    totals_.add(other.totals_);
    sampling_.add_counts(other.sampling_);
    gaps_.absorb(other.gaps_);
    truncations_.absorb(other.truncations_);
    cpu_samples_ += other.cpu_samples_;
    sampled_cpu_ns_ += other.sampled_cpu_ns_;
    refused_ns_ += other.refused_ns_;
    truncated_ns_ += other.truncated_ns_;
  }

  Findings write(const std::filesystem::path& /*case_folder*/) override {
    profile::Profile profile(std::vector{formats::sample_type("wall", "nanoseconds")});
    sampling_.frequency_hz = engine_.real_frequency_hz(cpu_samples_, sampled_cpu_ns_);
    profile.period = os::ns_per_second / context_.settings.frequency_hz;
    results::Notices notices = totals_.add_to(profile, context_.recording);
    profile.notes.push_back(fmt::format(
        "The time of all threads, running or not. {} samples, the running ones at {:.0f} Hz from the "
        "{} engine; {} of {} unsampled.",
        sampling_.samples, sampling_.frequency_hz, sampling_.engine,
        text::format_time(sampling_.unsampled_ns), text::format_time(totals_.total(0))));
    explain(notices);
    return {with_futex_kinds(std::move(profile)),
            {.sampling = sampling_, .notices = std::move(notices)},
            cpu_samples_ * record::ns_per_sample};
  }

 private:
  void unsubscribe() {
    cpu_.unsubscribe(*this);
    if (states_ != nullptr) states_->unsubscribe(*this);
  }

  bool wants(pid_t pid, pid_t tid) const override { return context_.window.covers_thread(pid, tid); }

  void on_sample(const record::CpuSample& sample) override {
    if (!context_.window.contains(sample.pid, sample.tid, sample.time_ns)) return;
    ledgers_[sample.tid].add(sample);
    ++cpu_samples_;
    sampled_cpu_ns_ += sample.cpu_ns;
    gaps_.add(sample, context_.recording.tree());
    truncations_.add(context_.recording, sample.stack, sample.end, sample.met_absent_page);
    count_sample(sample.end == unwind::WalkEnd::reached_root, sample.cpu_ns);
  }

  void on_stretch(const record::Stretch& stretch) override {
    const std::int64_t start_ns = std::max({stretch.start_ns, context_.window.start_ns(), started_ns_});
    const std::int64_t end_ns = std::min(stretch.end_ns, context_.window.end_ns());
    if (start_ns >= end_ns || !wants(stretch.pid, stretch.tid)) return;
    if (first_tid_ == 0) first_tid_ = wants(stretch.pid, stretch.pid) ? stretch.pid : stretch.tid;
    ledgers_[stretch.tid].add(stretch, start_ns, end_ns);
    if (!stretch.at_end) return;
    truncations_.add(context_.recording, stretch.at_end->stack, stretch.at_end->end);
    count_sample(stretch.at_end->extent == record::Block::Extent::whole, end_ns - start_ns);
    if (stretch.at_end->extent == record::Block::Extent::refused) refused_ns_ += end_ns - start_ns;
  }

  void count_sample(bool is_whole, std::int64_t time_ns) {
    ++sampling_.samples;
    if (is_whole) return;
    ++sampling_.truncated_samples;
    truncated_ns_ += time_ns;
  }

  void explain(results::Notices& notices) const {
    constexpr std::int64_t least_notable_ns = 20'000'000;
    const auto exceeds_percent = [this](std::int64_t time_ns, int percent) {
      return time_ns > least_notable_ns && time_ns > totals_.total(0) / 100 * percent;
    };
    const results::Notices losses = gaps_.notices();
    add_notices(notices, losses);
    if (refused_ns_ > 0)
      notices.push_back(notice(results::NoticeCause::stack_refused, {.detail = advice_on_refusal()}));
    if (exceeds_percent(truncated_ns_ - refused_ns_, 5))
      notices.push_back(truncations_.notice(sampling_.samples));
    const std::int64_t unsampled_ns = sampling_.unsampled_ns;
    if (!exceeds_percent(unsampled_ns, 20) || !losses.empty()) return;
    const bool was_running = 2 * gaps_.missing_cpu_ns() > unsampled_ns;
    notices.push_back(
        notice(was_running ? gaps_.cause_of_unsampled(unsampled_ns) : results::NoticeCause::short_waits,
               {.subject = "wall", .amount = unsampled_ns, .whole = totals_.total(0)}));
  }

  Context context_;
  record::CpuSamples& cpu_;
  record::ThreadStates* states_ = nullptr;
  std::int64_t started_ns_ = record::Window::never;
  std::map<pid_t, ThreadLedger> ledgers_;  // by thread id
  pid_t first_tid_ = 0;
  StackTotals totals_{1};
  results::Sampling sampling_;
  record::CpuEngine::Traits engine_;
  SampleGaps gaps_;
  Truncations truncations_;
  std::int64_t cpu_samples_ = 0;
  std::int64_t sampled_cpu_ns_ = 0;
  std::int64_t refused_ns_ = 0;
  std::int64_t truncated_ns_ = 0;
};

}  // namespace

extern const ProfilerKind wall_profiler_kind{
    .name = "wall",
    .prepare = prepare<WallProfiler>,
    .traits = {.attaches = true, .takes_samples = true, .reads_blocked_stacks = true}};

}  // namespace caseprof::profilers
