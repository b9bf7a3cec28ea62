#pragma once

#include "record/cpu_samples.hpp"
#include "record/perf/stream.hpp"
#include "record/process_table.hpp"
#include "record/python/own_sampler.hpp"

namespace caseprof::record::perf {

// CPU samples from the kernel's clock event, unwound with the mappings that each process had at the time.
class Sampler : public CpuEngine, private Listener {
 public:
  explicit Sampler(Recording& recording);

  void start(int frequency_hz, CpuListener& listener) override;
  void stop() override;
  void follow(const Target& target) override;
  const AddressSpace* code_of(pid_t pid) override { return &processes_[pid].code; }
  Traits traits() const override;
  std::int64_t lost_samples() const override { return stream_.lost_records(*this) + own_.lost_samples(); }
  std::int64_t ended_threads() const override { return ended_threads_; }
  std::vector<std::string> problems() const override;

 private:
  void open(int frequency_hz);
  void on_record(const Record& record) override;
  void on_sample(const Record& record);
  void on_mapping(const Record& record);

  Recording& recording_;
  Stream& stream_;
  python::OwnSampler& own_;
  int frequency_hz_ = 0;  // zero until the event is open
  std::int64_t ended_threads_ = 0;
  bool is_throttled_ = false;
  CpuListener* listener_ = nullptr;
  ProcessTable processes_;
  unwind::Walk walk_;
};

}  // namespace caseprof::record::perf
