#include "profilers/sample_gaps.hpp"

#include "os/clock.hpp"

namespace caseprof::profilers {

using results::NoticeCause;

void SampleGaps::start(const record::CpuEngine& engine) {
  engine_ = engine.traits();
  // The engine counts from the start of the recording.
  lost_samples_ = -engine.lost_samples();
  ended_threads_ = -engine.ended_threads();
}

void SampleGaps::add(const record::CpuSample& sample, const record::CallTree& tree) {
  sampled_ns_ += sample.cpu_ns;
  if (tree[sample.stack].module == tree.kernel()) sampled_system_ns_ += sample.cpu_ns;
}

void SampleGaps::stop(const record::CpuEngine& engine, const Charge& charge) {
  lost_samples_ += engine.lost_samples();
  ended_threads_ += engine.ended_threads();
  problems_ = engine.problems();
  charged_ns_ = charge.cpu_ns.value_or(sampled_ns_);
  system_ns_ = charge.system_ns;
}

void SampleGaps::absorb(const SampleGaps& other) {
  results::add_new_texts(problems_, other.problems_);
  lost_samples_ += other.lost_samples_;
  ended_threads_ += other.ended_threads_;
  charged_ns_ += other.charged_ns_;
  sampled_ns_ += other.sampled_ns_;
  system_ns_ += other.system_ns_;
  sampled_system_ns_ += other.sampled_system_ns_;
}

results::Notices SampleGaps::notices() const {
  results::Notices notices;
  for (const std::string& problem : problems_)
    notices.push_back(notice(NoticeCause::missed_samples, {.detail = problem}));
  if (lost_samples_ > 0) notices.push_back(notice(NoticeCause::full_buffers, {.amount = lost_samples_}));
  return notices;
}

NoticeCause SampleGaps::cause_of_unsampled(std::int64_t unsampled_ns) const {
  const auto explains = [unsampled_ns](std::int64_t ns) { return 2 * ns > unsampled_ns; };
  if (!engine_.sees_kernel_time && explains(system_ns_)) return NoticeCause::kernel_hidden;
  if (engine_.is_bound_to_ticks) return NoticeCause::timer_engine;
  // A thread's last period is never finished.
  if (explains(ended_threads_ * (os::ns_per_second / engine_.frequency_hz)))
    return NoticeCause::short_threads;
  // The kernel detaches a thread's perf events before it has done with its exit.
  if (ended_threads_ > 0 && explains(system_ns_ - sampled_system_ns_)) return NoticeCause::process_exit;
  return NoticeCause::not_found;
}

}  // namespace caseprof::profilers
