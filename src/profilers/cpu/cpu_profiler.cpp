// Where the CPU time went. The total is the kernel's own figure, with what no sample saw under [unsampled].

#include <fmt/format.h>

#include "formats/sample_types.hpp"
#include "os/clock.hpp"
#include "os/machine.hpp"
#include "profilers/registry.hpp"
#include "profilers/sample_gaps.hpp"
#include "profilers/stack_totals.hpp"
#include "profilers/truncations.hpp"
#include "record/cpu_samples.hpp"
#include "text/quantity.hpp"

namespace caseprof::profilers {
namespace {

using results::NoticeCause;

constexpr double notable_truncated_share = 0.05;
constexpr double notable_unsampled_share = 0.2;
// Some of the kernel's figures come in ticks of 10 ms, and its clock for samples is not the scheduler's.
constexpr std::int64_t rounding_ns = 20'000'000;
constexpr double clock_disagreement = 0.05;

double share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// Notes whether the kernel will drop its events when it executes the command.
class ProgramAccess : public record::Source {
 public:
  explicit ProgramAccess(record::Recording& /*recording*/) {}

  void prepare(os::Command& command) override {
    is_denied_ = os::runs_unobservably(os::executable_of(command));
  }
  bool is_denied() const { return is_denied_; }

 private:
  bool is_denied_ = false;
};

class CpuProfiler : public Profiler, private record::CpuListener {
 public:
  explicit CpuProfiler(const Context& context)
      : context_(context),
        source_(context.recording.source<record::CpuSamples>()),
        access_(context.recording.source<ProgramAccess>()) {}
  ~CpuProfiler() override { source_.unsubscribe(*this); }

  void start() override {
    source_.subscribe(*this, context_.settings.frequency_hz);
    engine_ = source_.engine().traits();
    sampling_.engine = engine_.name;
    gaps_.start(source_.engine());
    uncharged_before_ns_ = os::recent_uncharged_cpu_ns();
  }

  void stop(const Charge& charge) override {
    gaps_.stop(source_.engine(), charge);
    sampling_.lost_samples = gaps_.lost_samples();
    source_.unsubscribe(*this);
    const std::int64_t sampled_ns = totals_.total(0);
    const std::int64_t charged_ns = charge.cpu_ns.value_or(sampled_ns);
    const std::int64_t excess_ns = sampled_ns - before_window_ns_ - charged_ns;
    exceeds_charge_ = excess_ns > 0 && !is_clock_error(excess_ns);
    total_ns_ = exceeds_charge_ ? sampled_ns
                                : std::max(charged_ns - charge.stolen_ns, std::min(sampled_ns, charged_ns));
    if (context_.window.start_ns() > 0) sampling_.surplus_ns = 0;
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const CpuProfiler&>(earlier);
    totals_.add(other.totals_);
    sampling_.add_counts(other.sampling_);
    gaps_.absorb(other.gaps_);
    truncations_.absorb(other.truncations_);
    exceeds_charge_ = exceeds_charge_ || other.exceeds_charge_;
    total_ns_ += other.total_ns_;
  }

  Findings write(const std::filesystem::path& /*case_folder*/) override {
    profile::Profile profile(std::vector{formats::sample_type("cpu", "nanoseconds")});
    // Only now, because one sample may stand for more than its own short run, and so for others that got
    // none.
    std::optional<StackTotals> scaled;
    if (totals_.total(0) > total_ns_) scaled.emplace(totals_).scale_to(0, total_ns_);
    // More than a sample's worth is the clock's error.
    if (scaled && sampling_.surplus_ns)
      sampling_.surplus_ns = std::min(totals_.total(0) - total_ns_, totals_.total(0) / sampling_.samples);
    const StackTotals& totals = scaled ? *scaled : totals_;
    sampling_.unsampled_ns = total_ns_ - totals.total(0);
    sampling_.frequency_hz = engine_.real_frequency_hz(sampling_.samples, totals.total(0));
    profile.period = static_cast<std::int64_t>(os::ns_per_second / sampling_.frequency_hz);
    results::Notices notices = totals.add_to(profile, context_.recording);
    if (sampling_.unsampled_ns > 0) {
      profile.add({profile.push(profile::StackId::empty, profile::unsampled_frame)},
                  {sampling_.unsampled_ns});
    }
    profile.notes.push_back(fmt::format(
        "{} samples at {:.0f} Hz from the {} engine, {} lost, {:.1f}% truncated; {} of {} unsampled.",
        sampling_.samples, sampling_.frequency_hz, engine_.name, sampling_.lost_samples,
        100 * share_of(sampling_.truncated_samples, sampling_.samples),
        text::format_time(sampling_.unsampled_ns), text::format_time(total_ns_)));
    if (engine_.is_bound_to_ticks && !source_.perf_refusal().empty())
      profile.notes.push_back("The perf engine " + source_.perf_refusal());
    explain(notices);
    return {std::move(profile),
            {.sampling = sampling_, .notices = std::move(notices)},
            sampling_.samples * record::ns_per_sample};
  }

 private:
  void on_sample(const record::CpuSample& sample) override {
    if (!context_.window.contains(sample.pid, sample.tid, sample.time_ns)) return;
    totals_[{sample.stack, sample.thread}][0] += sample.cpu_ns;
    // A thread that the ticks keep missing gets one late sample, for all its time since the last.
    before_window_ns_ +=
        std::max<std::int64_t>(sample.cpu_ns - (sample.time_ns - context_.window.start_ns()), 0);
    ++sampling_.samples;
    if (sample.end != unwind::WalkEnd::reached_root) ++sampling_.truncated_samples;
    gaps_.add(sample, context_.recording.tree());
    truncations_.add(context_.recording, sample.stack, sample.end, sample.met_absent_page);
  }

  // The sampling clock also runs while a hypervisor has the CPU, which the kernel does not charge.
  bool is_clock_error(std::int64_t excess_ns) const {
    const auto is_small = [this](std::int64_t ns) {
      return share_of(ns - rounding_ns, totals_.total(0)) <= clock_disagreement;
    };
    return is_small(excess_ns) || is_small(excess_ns - (os::uncharged_cpu_ns() - uncharged_before_ns_));
  }

  void explain(results::Notices& notices) const {
    const results::Notices losses = gaps_.notices();
    add_notices(notices, losses);
    if (sampling_.samples == 0 && access_.is_denied())
      return notices.push_back(notice(NoticeCause::samples_refused));
    if (engine_.frequency_hz != context_.settings.frequency_hz)
      notices.push_back(notice(NoticeCause::shared_sampler, {.limit = engine_.frequency_hz}));
    if (exceeds_charge_) notices.push_back(notice(NoticeCause::uncharged_time));
    if (sampling_.samples < results::enough_samples) notices.push_back(few_samples());
    const double truncated = share_of(sampling_.truncated_samples, sampling_.samples);
    if (truncated > notable_truncated_share && sampling_.truncated_samples > 2)
      notices.push_back(truncation());
    const std::int64_t unsampled_ns = sampling_.unsampled_ns;
    const double unsampled_periods =
        static_cast<double>(unsampled_ns) * sampling_.frequency_hz / os::ns_per_second;
    if (share_of(unsampled_ns, total_ns_) > notable_unsampled_share && unsampled_periods >= 21 &&
        losses.empty()) {
      notices.push_back(notice(gaps_.cause_of_unsampled(unsampled_ns),
                               {.subject = "CPU", .amount = unsampled_ns, .whole = total_ns_}));
    }
  }

  results::Notice few_samples() const {
    // In round figures, so that cases share one notice.
    const std::int64_t rate_hz = engine_.is_bound_to_ticks
                                     ? std::min(engine_.frequency_hz, os::tick_frequency_hz())
                                     : engine_.frequency_hz;
    return notice(
        rate_hz == engine_.frequency_hz ? NoticeCause::short_case : NoticeCause::short_case_at_tick_rate,
        {.limit = (2000 * results::enough_samples + rate_hz / 2) / rate_hz});
  }

  results::Notice truncation() const {
    constexpr std::int64_t kernel_limit_kib = 64;
    results::Notice found = truncations_.notice(sampling_.samples);
    if (found.cause != NoticeCause::deep_stack) return found;
    found.limit = static_cast<std::int64_t>((engine_.stack_limit_bytes + 1023) / 1024);
    return notice(found.limit < kernel_limit_kib ? NoticeCause::small_stack_copy : NoticeCause::large_stack,
                  found);
  }

  Context context_;
  record::CpuSamples& source_;
  const ProgramAccess& access_;
  record::CpuEngine::Traits engine_;
  SampleGaps gaps_;
  Truncations truncations_;
  StackTotals totals_{1};
  results::Sampling sampling_;
  std::int64_t uncharged_before_ns_ = 0;
  std::int64_t before_window_ns_ = 0;
  bool exceeds_charge_ = false;
  std::int64_t total_ns_ = 0;  // what the profile adds up to
};

}  // namespace

extern const ProfilerKind cpu_profiler_kind{.name = "cpu",
                                            .prepare = prepare<CpuProfiler>,
                                            .traits = {.follows_timed_loop = true,
                                                       .attaches = true,
                                                       .takes_samples = true,
                                                       .may_lag = true,
                                                       .timing = Timing::cpu},
                                            .usual_in = {.cases = true, .sections = true},
                                            .budget_keys = {{"cpu-time", BudgetLimit::time}}};

}  // namespace caseprof::profilers
