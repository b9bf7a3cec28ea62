#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "analysis/surplus.hpp"
#include "results/stored_case.hpp"

namespace caseprof::analysis {

// Where the time of many cases went.
class Overview {
 public:
  struct Case {
    results::CaseId id;
    std::filesystem::path folder;
    std::int64_t wall_ns = 0;
  };
  struct Cost {
    std::string function;  // its own code, with what it waits for
    std::int64_t time_ns = 0;
    std::int64_t cases = 0;
    bool is_waiting = false;
    double surplus_ns = 0;
  };

  void add(const results::StoredCase& stored);

  // Whether there are several cases, and time enough to look into.
  bool is_worth_showing() const;
  std::int64_t wall_ns() const { return wall_ns_; }
  std::int64_t cpu_ns() const { return cpu_ns_; }
  // The most first.
  const std::vector<Case>& slowest_cases() const { return slowest_; }
  std::vector<Cost> largest_costs() const;
  // Whether much of the time is waiting that no profile places.
  bool has_unexplained_waiting() const;

 private:
  void add_cost(const std::string& function, std::int64_t time_ns, double growth = 0);

  std::size_t case_count_ = 0;
  std::int64_t wall_ns_ = 0;
  std::int64_t cpu_ns_ = 0;
  std::vector<Case> slowest_;
  std::map<std::string, Cost> costs_;
  Surplus surplus_;
};

}  // namespace caseprof::analysis
