#pragma once

#include "record/cpu_samples.hpp"
#include "record/perf/stream.hpp"
#include "record/process_table.hpp"

namespace caseprof::record::perf {

// CPU samples from the kernel's clock event, unwound with the mappings that each process had at the time.
class Sampler : public CpuEngine, private Listener {
 public:
  Sampler(Recording& recording, int frequency_hz, CpuListener& listener);

  Traits traits() const override;
  std::int64_t lost_samples() const override { return stream_.lost_records(*this); }

 private:
  void on_record(const Record& record) override;
  void on_sample(const Record& record);
  void on_mapping(const Record& record);

  Recording& recording_;
  Stream& stream_;
  int frequency_hz_;
  CpuListener& listener_;
  ProcessTable processes_;
  unwind::Walk walk_;
};

}  // namespace caseprof::record::perf
