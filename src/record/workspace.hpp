#pragma once

#include <memory>
#include <mutex>

#include "record/module_cache.hpp"

namespace caseprof::record {

namespace perf {
class RingSet;
}

// What all recordings of one caseprof process share. Safe to use from several threads.
class Workspace {
 public:
  // The rings are made larger for a high `frequency_hz`.
  explicit Workspace(int frequency_hz = 0);
  ~Workspace();

  ModuleCache& modules() { return modules_; }
  // Made on first use. Throws, naming the fix, if perf events cannot be used.
  perf::RingSet& rings();

 private:
  int frequency_hz_;
  ModuleCache modules_;
  std::mutex mutex_;
  std::unique_ptr<perf::RingSet> rings_;
};

}  // namespace caseprof::record
