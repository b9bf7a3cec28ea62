#include "record/cpu_samples.hpp"

#include "record/perf/sampler.hpp"

namespace caseprof::record {

void CpuSamples::subscribe(CpuListener& listener, int frequency_hz) {
  if (!engine_)
    engine_ = std::make_unique<perf::Sampler>(recording_, frequency_hz, static_cast<CpuListener&>(*this));
  listeners_.push_back(&listener);
}

void CpuSamples::unsubscribe(CpuListener& listener) { std::erase(listeners_, &listener); }

void CpuSamples::on_sample(const CpuSample& sample) {
  for (CpuListener* listener : listeners_) listener->on_sample(sample);
}

}  // namespace caseprof::record
