#include "profilers/cpu/cpu_profiler.hpp"

#include <fmt/core.h>

#include "formats/quantity.hpp"
#include "os/clock.hpp"
#include "profilers/stack_totals.hpp"
#include "record/cpu_samples.hpp"

namespace caseprof::profilers {
namespace {

// With fewer, a share of one half is uncertain by more than ten points at two standard deviations.
constexpr std::int64_t enough_samples = 100;
constexpr double notable_truncated_share = 0.05;
constexpr double notable_unsampled_share = 0.2;

double share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::string time_text(std::int64_t ns) {
  return formats::format_quantity(static_cast<double>(ns), "nanoseconds");
}

class CpuProfiler : public Profiler, private record::CpuListener {
 public:
  explicit CpuProfiler(const Context& context)
      : context_(context), source_(context.recording.source<record::CpuSamples>()) {}
  ~CpuProfiler() override { source_.unsubscribe(*this); }

  void start() override {
    source_.subscribe(*this, context_.settings.frequency_hz);
    engine_ = source_.engine().traits();
    sampling_ = {.engine = engine_.name, .frequency_hz = static_cast<double>(engine_.frequency_hz)};
    lost_before_ = source_.engine().lost_samples();
  }

  void stop(const Charge& charge) override {
    sampling_.lost_samples = source_.engine().lost_samples() - lost_before_;
    source_.unsubscribe(*this);
    system_ns_ = charge.system_ns;
    // The sampling clock also runs while a hypervisor has the CPU, which the kernel does not charge.
    const std::int64_t charged_ns = charge.cpu_ns.value_or(totals_.total(0));
    if (totals_.total(0) > charged_ns) totals_.scale_to(0, charged_ns);
    sampling_.unsampled_ns = charged_ns - totals_.total(0);
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const CpuProfiler&>(earlier);
    totals_.add(other.totals_);
    sampling_.samples += other.sampling_.samples;
    sampling_.lost_samples += other.sampling_.lost_samples;
    sampling_.truncated_samples += other.sampling_.truncated_samples;
    sampling_.unsampled_ns += other.sampling_.unsampled_ns;
    too_deep_ += other.too_deep_;
    system_ns_ += other.system_ns_;
  }

  Findings write(const std::filesystem::path& /*case_folder*/) override {
    profile::Profile profile(std::vector<profile::Metric>{{"cpu", "nanoseconds"}});
    profile.period = os::ns_per_second / engine_.frequency_hz;
    std::vector<std::string> warnings = totals_.add_to(profile, context_.recording);
    if (sampling_.unsampled_ns > 0) {
      profile.add({profile.push(profile::StackId::empty, profile::unsampled_frame)},
                  {sampling_.unsampled_ns});
    }
    profile.notes.push_back(
        fmt::format("{} samples at {} Hz from the {} engine, {} lost, {:.1f}% truncated; {} of {} unsampled.",
                    sampling_.samples, engine_.frequency_hz, engine_.name, sampling_.lost_samples,
                    100 * share_of(sampling_.truncated_samples, sampling_.samples),
                    time_text(sampling_.unsampled_ns), time_text(total_ns())));
    add_warnings(warnings);
    return {std::move(profile), {.sampling = sampling_, .warnings = std::move(warnings)}};
  }

 private:
  void on_sample(const record::CpuSample& sample) override {
    if (!context_.window.contains(sample.pid, sample.tid, sample.time_ns)) return;
    totals_[{sample.stack, sample.thread}][0] += sample.cpu_ns;
    ++sampling_.samples;
    if (sample.end != unwind::WalkEnd::reached_root) ++sampling_.truncated_samples;
    if (sample.end == unwind::WalkEnd::copy_exhausted) ++too_deep_;
  }

  std::int64_t total_ns() const { return totals_.total(0) + sampling_.unsampled_ns; }

  void add_warnings(std::vector<std::string>& warnings) const {
    if (sampling_.samples < enough_samples) {
      warnings.push_back(
          fmt::format("Too few samples (under {}) for a reliable profile. Repeat a short test with "
                      "--min-time, as in --min-time 200ms, or raise --frequency.",
                      enough_samples));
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
    const double unsampled = share_of(sampling_.unsampled_ns, total_ns());
    const std::int64_t unsampled_periods = sampling_.unsampled_ns * engine_.frequency_hz / os::ns_per_second;
    if (unsampled > notable_unsampled_share && unsampled_periods > 20 && sampling_.lost_samples == 0) {
      warnings.push_back(
          fmt::format("No sample saw {:.0f}% of the CPU time: {}", 100 * unsampled, cause_of_unsampled()));
    }
  }

  std::string cause_of_truncation() const {
    if (2 * too_deep_ < sampling_.truncated_samples) {
      return "some code has neither unwind tables nor frame pointers. Build it with "
             "-fasynchronous-unwind-tables.";
    }
    constexpr std::size_t kernel_limit_kib = 64;
    const std::size_t limit_kib = (engine_.stack_limit_bytes + 1023) / 1024;
    return fmt::format("they are larger than the {} KiB that a sample holds.{}", limit_kib,
                       limit_kib < kernel_limit_kib ? " Raise `ulimit -l` for samples of 64 KiB." : "");
  }

  std::string cause_of_unsampled() const {
    if (!engine_.sees_kernel_time && 2 * system_ns_ > sampling_.unsampled_ns) {
      return fmt::format("{} were spent in the kernel, where only root or CAP_PERFMON may sample.",
                         time_text(system_ns_));
    }
    return "threads and processes that end within one sampling period are missed. Raise --frequency.";
  }

  Context context_;
  record::CpuSamples& source_;
  record::CpuEngine::Traits engine_;
  StackTotals totals_{1};
  results::Sampling sampling_;
  std::int64_t lost_before_ = 0;
  std::int64_t too_deep_ = 0;
  std::int64_t system_ns_ = 0;
};

}  // namespace

std::unique_ptr<Profiler> prepare_cpu_profiler(const Context& context) {
  return std::make_unique<CpuProfiler>(context);
}

}  // namespace caseprof::profilers
