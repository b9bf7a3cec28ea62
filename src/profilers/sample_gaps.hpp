#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// What the CPU engine missed in one window, and the evidence for why.
class SampleGaps {
 public:
  void start(const record::CpuEngine& engine);
  void add(const record::CpuSample& sample, const record::CallTree& tree);
  void stop(const record::CpuEngine& engine, const Charge& charge);
  void absorb(const SampleGaps& other);

  std::int64_t lost_samples() const { return lost_samples_; }
  // CPU time that the kernel charged beyond the samples.
  std::int64_t missing_cpu_ns() const { return charged_ns_ - sampled_ns_; }
  // The losses that the engine knows of. With any, unsampled time needs no further explanation.
  results::Notices notices() const;
  results::NoticeCause cause_of_unsampled(std::int64_t unsampled_ns) const;

 private:
  record::CpuEngine::Traits engine_;
  std::vector<std::string> problems_;
  std::int64_t lost_samples_ = 0;
  std::int64_t ended_threads_ = 0;
  std::int64_t charged_ns_ = 0;
  std::int64_t sampled_ns_ = 0;
  std::int64_t system_ns_ = 0;
  std::int64_t sampled_system_ns_ = 0;
};

}  // namespace caseprof::profilers
