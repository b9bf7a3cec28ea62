#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "capture/attach_targets.hpp"
#include "capture/capture.hpp"
#include "capture/cpu_ledger.hpp"

namespace caseprof::capture {

// One recording of processes that were already running. It never signals or stops them.
class Attachment : private record::Window, private record::CpuListener {
 public:
  // Samples from its return on. Throws if no process, or not every profiler, can be attached.
  Attachment(const std::vector<pid_t>& pids, bool with_children, Choice choice);
  ~Attachment() override;

  const AttachTargets& targets() const { return targets_; }
  // Records until one of the descriptors is readable, the deadline has come or the named processes are gone.
  void record_until(std::span<const int> descriptors, std::optional<std::int64_t> deadline_ns);
  // Writes the profiles, and adds the times and the summaries to `record`.
  void write(const std::filesystem::path& case_folder, results::CaseRecord& record);

 private:
  bool covers_process(pid_t pid) const override { return with_children_ || named_.contains(pid); }
  std::int64_t start_ns() const override { return start_ns_; }
  std::int64_t end_ns() const override { return end_ns_; }
  void on_sample(const record::CpuSample& sample) override;
  void stop();

  bool with_children_;
  record::Workspace workspace_;
  unwind::RuleCache rules_;
  record::Recording recording_{workspace_, rules_};
  AttachTargets targets_;
  std::set<pid_t> named_;
  std::int64_t start_ns_ = never;
  std::int64_t end_ns_ = never;
  std::int64_t sampled_ns_ = 0;
  std::set<pid_t> lately_sampled_;
  std::optional<Capture> capture_;
  std::optional<CpuLedger> ledger_;
  profilers::Charge charge_;
};

}  // namespace caseprof::capture
