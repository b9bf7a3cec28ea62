#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "record/module_cache.hpp"

namespace caseprof::record {

namespace perf {
class RingSet;
}

// What all recordings of one caseprof process share. Safe to use from several threads.
class Workspace {
 public:
  // Each new thread gets a copy of every CPU's event, so the CPUs that no child can reach get none.
  enum class Targets : std::uint8_t { children, any };

  // The rings are made larger for a high `frequency_hz`.
  explicit Workspace(int frequency_hz = 0, Targets targets = Targets::children);
  ~Workspace();

  ModuleCache& modules() { return modules_; }
  // Made on first use. Throws, naming the fix, if perf events cannot be used.
  perf::RingSet& rings();

  // Why some recording took the timer engine unasked, as in "cannot use ..."; empty if none did.
  std::string perf_refusal();
  void note_perf_refusal(std::string refusal);

 private:
  int frequency_hz_;
  Targets targets_;
  std::string perf_refusal_;
  ModuleCache modules_;
  std::mutex mutex_;
  std::unique_ptr<perf::RingSet> rings_;
};

}  // namespace caseprof::record
