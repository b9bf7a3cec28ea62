#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "record/probe/unprobed_processes.hpp"
#include "results/notice.hpp"

namespace caseprof::profilers {

// Whose allocations a heap profile holds, and whose it lacks and why.
class HeapCoverage {
 public:
  void add(const record::ProbedProcess& process);
  void add(const record::UnprobedProcesses::Process& process);
  void add_problem(const std::string& sentence) { problems_.insert(sentence); }
  void absorb(const HeapCoverage& other);

  bool observed_any() const { return !observed_.empty(); }
  bool is_whole() const { return observed_any() && unobserved_.empty() && problems_.empty(); }
  // Names the programs that were observed.
  std::string note() const;
  results::Notices notices() const;

 private:
  std::set<std::string> observed_;
  std::map<std::string, std::set<std::string>> unobserved_;  // names by reason
  std::set<std::string> problems_;
};

}  // namespace caseprof::profilers
