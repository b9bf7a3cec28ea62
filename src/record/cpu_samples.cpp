#include "record/cpu_samples.hpp"

#include "record/perf/sampler.hpp"

namespace caseprof::record {

void CpuSamples::subscribe(CpuListener& listener, int frequency_hz) {
  if (engine_ == nullptr) engine_ = &recording_.source<perf::Sampler>();
  if (listeners_.empty()) engine_->start(frequency_hz, *this);
  listeners_.push_back(&listener);
}

void CpuSamples::unsubscribe(CpuListener& listener) {
  if (std::erase(listeners_, &listener) > 0 && listeners_.empty()) engine_->stop();
}

void CpuSamples::on_sample(const CpuSample& sample) {
  for (CpuListener* listener : listeners_) listener->on_sample(sample);
}

}  // namespace caseprof::record
