#pragma once

#include <string_view>
#include <vector>

#include "profilers/profiler.hpp"
#include "profilers/round_sum.hpp"

namespace caseprof::profilers {

// A key of [[budget]] in caseprof.toml.
struct BudgetKey {
  enum class Limit : std::uint8_t { time, size, count, count_by_function };

  std::string_view name;
  Limit limit{};
  std::string_view metric;  // or figure; empty for the case's own cost
};

// A profiler's line in the registry.
struct ProfilerKind {
  std::string_view name;
  std::unique_ptr<Profiler> (*prepare)(const Context&) = nullptr;
  Traits traits;
  // Writes the headline, tables and files of a sum, whose figures and notices are added up already.
  void (*tabulate_rounds)(const RoundSum&, results::ProfileSummary&) = nullptr;
  std::vector<BudgetKey> budget_keys;
  void (*make_exact)(Settings&) = nullptr;  // for a case with such a budget
};

const std::vector<ProfilerKind>& profiler_kinds();
// Throws if there is none of that name.
const ProfilerKind& kind_of(std::string_view name);

}  // namespace caseprof::profilers
