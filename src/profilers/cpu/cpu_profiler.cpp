#include "profilers/cpu/cpu_profiler.hpp"

#include <fmt/core.h>

#include "formats/quantity.hpp"
#include "os/clock.hpp"
#include "os/machine.hpp"
#include "profilers/stack_totals.hpp"
#include "record/cpu_samples.hpp"
#include "results/gap_warnings.hpp"

namespace caseprof::profilers {
namespace {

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
    lost_before_ = source_.engine().lost_samples();
    uncharged_before_ns_ = os::uncharged_cpu_ns();
  }

  void stop(const Charge& charge) override {
    sampling_.lost_samples = source_.engine().lost_samples() - lost_before_;
    engine_problems_ = source_.engine().problems();
    source_.unsubscribe(*this);
    system_ns_ = charge.system_ns;
    const std::int64_t sampled_ns = totals_.total(0);
    const std::int64_t charged_ns = charge.cpu_ns.value_or(sampled_ns);
    exceeds_charge_ = sampled_ns > charged_ns && !is_clock_error(sampled_ns - charged_ns);
    total_ns_ = exceeds_charge_ ? sampled_ns
                                : std::max(charged_ns - charge.stolen_ns, std::min(sampled_ns, charged_ns));
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const CpuProfiler&>(earlier);
    totals_.add(other.totals_);
    sampling_.add_counts(other.sampling_);
    results::add_new_texts(engine_problems_, other.engine_problems_);
    exceeds_charge_ = exceeds_charge_ || other.exceeds_charge_;
    too_deep_ += other.too_deep_;
    at_absent_page_ += other.at_absent_page_;
    system_ns_ += other.system_ns_;
    total_ns_ += other.total_ns_;
  }

  Findings write(const std::filesystem::path& /*case_folder*/) override {
    profile::Profile profile(std::vector<profile::Metric>{{"cpu", "nanoseconds"}});
    // Only now, because one sample may stand for more than its own short run, and so for others that got
    // none.
    std::optional<StackTotals> scaled;
    if (totals_.total(0) > total_ns_) scaled.emplace(totals_).scale_to(0, total_ns_);
    const StackTotals& totals = scaled ? *scaled : totals_;
    sampling_.unsampled_ns = total_ns_ - totals.total(0);
    sampling_.frequency_hz = engine_.real_frequency_hz(sampling_.samples, totals.total(0));
    profile.period = static_cast<std::int64_t>(os::ns_per_second / sampling_.frequency_hz);
    std::vector<std::string> warnings = totals.add_to(profile, context_.recording);
    if (sampling_.unsampled_ns > 0) {
      profile.add({profile.push(profile::StackId::empty, profile::unsampled_frame)},
                  {sampling_.unsampled_ns});
    }
    profile.notes.push_back(fmt::format(
        "{} samples at {:.0f} Hz from the {} engine, {} lost, {:.1f}% truncated; {} of {} unsampled.",
        sampling_.samples, sampling_.frequency_hz, engine_.name, sampling_.lost_samples,
        100 * share_of(sampling_.truncated_samples, sampling_.samples),
        formats::format_time(sampling_.unsampled_ns), formats::format_time(total_ns_)));
    if (!source_.perf_refusal().empty()) profile.notes.push_back("The perf engine " + source_.perf_refusal());
    for (const std::string& problem : engine_problems_)
      warnings.push_back(fmt::format("{}: {}", results::partly_sampled, problem));
    add_warnings(warnings);
    return {std::move(profile),
            {.sampling = sampling_, .warnings = std::move(warnings)},
            sampling_.samples * record::ns_per_sample};
  }

 private:
  void on_sample(const record::CpuSample& sample) override {
    if (!context_.window.contains(sample.pid, sample.tid, sample.time_ns)) return;
    totals_[{sample.stack, sample.thread}][0] += sample.cpu_ns;
    ++sampling_.samples;
    if (sample.end != unwind::WalkEnd::reached_root) ++sampling_.truncated_samples;
    if (sample.end == unwind::WalkEnd::copy_exhausted)
      ++(sample.met_absent_page ? at_absent_page_ : too_deep_);
  }

  // The sampling clock also runs while a hypervisor has the CPU, which the kernel does not charge.
  bool is_clock_error(std::int64_t excess_ns) const {
    const auto is_small = [this](std::int64_t ns) {
      return share_of(ns - rounding_ns, totals_.total(0)) <= clock_disagreement;
    };
    return is_small(excess_ns) || is_small(excess_ns - (os::uncharged_cpu_ns() - uncharged_before_ns_));
  }

  void add_warnings(std::vector<std::string>& warnings) const {
    if (sampling_.samples == 0 && access_.is_denied()) {
      warnings.emplace_back(
          "The kernel allows no samples of this program: it is execute-only, setuid or setgid, or has file "
          "capabilities. Profile a readable copy without these, or run as its owner.");
      return;
    }
    if (engine_.frequency_hz != context_.settings.frequency_hz) {
      warnings.push_back(fmt::format("A process has one sampler, and it was already running at {} Hz.",
                                     engine_.frequency_hz));
    }
    if (exceeds_charge_) {
      warnings.emplace_back(
          "The samples hold more CPU time than the kernel charged to the case, as happens when a parent "
          "ignores "
          "SIGCHLD. The profile keeps them all; the case's CPU time is too low.");
    }
    if (sampling_.samples < enough_samples) {
      // In round figures, so that cases share one text.
      const std::int64_t rate_hz = engine_.is_bound_to_ticks
                                       ? std::min(engine_.frequency_hz, os::tick_frequency_hz())
                                       : engine_.frequency_hz;
      warnings.push_back(
          fmt::format("{} (under {}) for a reliable profile. Give the case more CPU time, with a --min-time "
                      "of at least {}ms "
                      "(for a benchmark, a larger --benchmark_min_time){}. Time spent waiting yields no "
                      "samples; -p wall shows it.",
                      too_few_samples, enough_samples, (2000 * enough_samples + rate_hz / 2) / rate_hz,
                      rate_hz == engine_.frequency_hz ? ", or raise --frequency" : ""));
    }
    if (sampling_.lost_samples > 0) {
      warnings.push_back(
          fmt::format("{} samples were lost because the buffers were full; their time is under "
                      "[unsampled]. Lower --frequency or --jobs, or raise `ulimit -l`.",
                      sampling_.lost_samples));
    }
    const double truncated = share_of(sampling_.truncated_samples, sampling_.samples);
    if (truncated > notable_truncated_share && sampling_.truncated_samples > 2) {
      warnings.push_back(
          fmt::format("{:.0f}% of the stacks are truncated: {}", 100 * truncated, cause_of_truncation()));
    }
    const double unsampled = share_of(sampling_.unsampled_ns, total_ns_);
    const std::int64_t unsampled_periods = static_cast<std::int64_t>(
        static_cast<double>(sampling_.unsampled_ns) * sampling_.frequency_hz / os::ns_per_second);
    if (unsampled > notable_unsampled_share && unsampled_periods > 20 && sampling_.lost_samples == 0 &&
        engine_problems_.empty()) {
      warnings.push_back(
          fmt::format("No sample saw {:.0f}% of the CPU time: {}", 100 * unsampled, cause_of_unsampled()));
    }
  }

  std::string cause_of_truncation() const {
    if (2 * at_absent_page_ > sampling_.truncated_samples) {
      return "the kernel's copy stops at a page of the stack that is not in memory, as within a large local "
             "array that is never filled. Initialize the array, or use --engine timer.";
    }
    if (2 * too_deep_ < sampling_.truncated_samples) {
      return "some code has neither unwind tables nor frame pointers. Build it with "
             "-fasynchronous-unwind-tables. A process that has made itself non-dumpable also hides its code "
             "from an ordinary user.";
    }
    constexpr std::size_t kernel_limit_kib = 64;
    const std::size_t limit_kib = (engine_.stack_limit_bytes + 1023) / 1024;
    return fmt::format("they are larger than the {} KiB that a sample holds.{}", limit_kib,
                       limit_kib < kernel_limit_kib ? " Raise `ulimit -l` for samples of 64 KiB." : "");
  }

  std::string cause_of_unsampled() const {
    if (!engine_.sees_kernel_time && 2 * system_ns_ > sampling_.unsampled_ns) {
      return fmt::format("{} were spent in the kernel, where only root or CAP_PERFMON may sample.",
                         formats::format_time(system_ns_));
    }
    if (engine_.is_bound_to_ticks) {
      return "the timer engine misses program start-up, threads that end within a few milliseconds, and "
             "programs "
             "that are static, setuid or started without LD_PRELOAD. `caseprof doctor` says how to get perf "
             "events.";
    }
    return "threads and processes that end within one sampling period are missed (raise --frequency), "
           "and so are execute-only and setuid programs.";
  }

  Context context_;
  record::CpuSamples& source_;
  const ProgramAccess& access_;
  record::CpuEngine::Traits engine_;
  std::vector<std::string> engine_problems_;
  StackTotals totals_{1};
  results::Sampling sampling_;
  std::int64_t lost_before_ = 0;
  std::int64_t uncharged_before_ns_ = 0;
  bool exceeds_charge_ = false;
  std::int64_t too_deep_ = 0;
  std::int64_t at_absent_page_ = 0;
  std::int64_t system_ns_ = 0;
  std::int64_t total_ns_ = 0;  // what the profile adds up to
};

}  // namespace

std::unique_ptr<Profiler> prepare_cpu_profiler(const Context& context) {
  return std::make_unique<CpuProfiler>(context);
}

}  // namespace caseprof::profilers
