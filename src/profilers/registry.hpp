#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "profilers/profiler.hpp"
#include "profilers/round_sum.hpp"

namespace caseprof::profilers {

enum class BudgetLimit : std::uint8_t { time, size, count, count_by_function };

// A key of [[budget]] in caseprof.toml.
struct BudgetKey {
  std::string_view name;
  BudgetLimit limit{};
  std::string_view metric;  // or figure; empty for the case's own cost
};

// All that general code knows of a profiler.
struct ProfilerKind {
  std::string_view name;
  std::unique_ptr<Profiler> (*prepare)(const Context&) = nullptr;
  Traits traits;
  struct {
    bool cases = false;
    bool sections = false;
    bool comparisons = false;  // beside those of any case
  } usual_in;                  // where no profiler is chosen
  // Writes the headline, tables and files of a sum, whose figures and notices are added up already.
  void (*tabulate_rounds)(const RoundSum&, results::ProfileSummary&) = nullptr;
  std::vector<BudgetKey> budget_keys;
  void (*make_exact)(Settings&) = nullptr;  // for a case with such a budget
  std::string_view implied_by;              // an option that asks for this profiler too
};

template <typename Kind>
std::unique_ptr<Profiler> prepare(const Context& context) {
  return std::make_unique<Kind>(context);
}

// Those that CMakeLists.txt names.
std::span<const std::reference_wrapper<const ProfilerKind>> profiler_kinds();
std::vector<std::string> profiler_names(bool (*is_wanted)(const ProfilerKind&) = nullptr);
// Throws if there is none of that name.
const ProfilerKind& kind_of(std::string_view name);

}  // namespace caseprof::profilers
