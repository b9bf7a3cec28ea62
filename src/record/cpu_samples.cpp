#include "record/cpu_samples.hpp"

#include <algorithm>

#include "os/clock.hpp"
#include "record/perf/sampler.hpp"
#include "record/probe/timer_sampler.hpp"

namespace caseprof::record {

double CpuEngine::Traits::real_frequency_hz(std::int64_t samples, std::int64_t sampled_ns) const {
  if (!is_bound_to_ticks) return frequency_hz;
  if (samples == 0 || sampled_ns <= 0) return std::min(frequency_hz, os::tick_frequency_hz());
  return static_cast<double>(samples) * os::ns_per_second / static_cast<double>(sampled_ns);
}

CpuEngine& CpuSamples::start_engine(int frequency_hz) {
  if (choice_ != EngineChoice::timer) {
    try {
      auto& sampler = recording_.source<perf::Sampler>();
      sampler.start(frequency_hz, *this);
      return sampler;
    } catch (const os::Error& error) {
      if (choice_ == EngineChoice::perf) throw;
      recording_.workspace().note_perf_refusal(error.what());
    }
  }
  auto& sampler = recording_.source<TimerSampler>();
  sampler.set_perf_refusal(perf_refusal());
  sampler.start(frequency_hz, *this);
  return sampler;
}

std::string CpuSamples::perf_refusal() const {
  return choice_ == EngineChoice::timer ? "" : recording_.workspace().perf_refusal();
}

void CpuSamples::subscribe(CpuListener& listener, int frequency_hz) {
  if (listeners_.empty()) engine_ = &start_engine(frequency_hz);
  listeners_.push_back(&listener);
}

void CpuSamples::unsubscribe(CpuListener& listener) {
  if (std::erase(listeners_, &listener) > 0 && listeners_.empty()) engine_->stop();
}

void CpuSamples::on_sample(const CpuSample& sample) {
  for (CpuListener* listener : listeners_) listener->on_sample(sample);
}

}  // namespace caseprof::record
