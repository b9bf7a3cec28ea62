#include "analysis/overview.hpp"

#include <algorithm>

#include "analysis/names.hpp"

namespace caseprof::analysis {
namespace {

constexpr std::size_t most_cases_shown = 5;
constexpr std::size_t most_costs_shown = 8;
constexpr std::int64_t least_notable_ns = 200'000'000;
constexpr const char* unexplained_waiting = "[off the CPU]";

// One that sees waiting explains the elapsed time; else the first that measures time explains a part.
const results::ProfileSummary* profile_of_time(const results::CaseRecord& record) {
  const results::ProfileSummary* found = nullptr;
  for (const results::ProfileSummary& summary : record.profiles) {
    if (summary.unit == "nanoseconds" && (found == nullptr || summary.main_thread_total)) found = &summary;
  }
  return found;
}

}  // namespace

void Overview::add_cost(const std::string& function, std::int64_t time_ns, double growth) {
  Cost& cost = costs_[function];
  cost.function = function;
  cost.time_ns += time_ns;
  cost.surplus_ns += growth * static_cast<double>(time_ns);
  ++cost.cases;
  cost.is_waiting = function == unexplained_waiting || is_wait(function);
}

void Overview::add(const results::StoredCase& stored) {
  const results::CaseRecord& record = stored.record;
  // A benchmark runs for as long as it is told to.
  if (record.wall_ns == 0 || !record.benchmark.empty()) return;
  ++case_count_;
  wall_ns_ += record.wall_ns;
  cpu_ns_ += record.cpu_ns();

  slowest_.insert(std::ranges::upper_bound(slowest_, record.wall_ns, std::greater(), &Case::wall_ns),
                  {record.id, stored.folder, record.wall_ns});
  slowest_.resize(std::min(slowest_.size(), most_cases_shown));

  const results::ProfileSummary* timed = profile_of_time(record);
  if (timed == nullptr) return;
  surplus_.add(*timed);
  for (const results::FunctionCost& cost : timed->costs)
    add_cost(cost.function, cost.self, Surplus::growth_of(*timed));
  const std::int64_t waited_ns = record.wall_ns - std::max(record.cpu_ns(), timed->total);
  if (!timed->main_thread_total && waited_ns > record.wall_ns / 10) add_cost(unexplained_waiting, waited_ns);
}

bool Overview::is_worth_showing() const { return case_count_ > 1 && wall_ns_ >= least_notable_ns; }

std::vector<Overview::Cost> Overview::largest_costs() const {
  std::vector<Cost> largest;
  for (auto [function, cost] : costs_) {
    cost.time_ns += static_cast<std::int64_t>(surplus_.granted_share() * cost.surplus_ns);
    if (cost.time_ns >= wall_ns_ / 100) largest.push_back(cost);
  }
  std::ranges::stable_sort(largest, std::greater(), &Cost::time_ns);
  largest.resize(std::min(largest.size(), most_costs_shown));
  return largest;
}

bool Overview::has_unexplained_waiting() const {
  const auto waiting = costs_.find(unexplained_waiting);
  return waiting != costs_.end() && waiting->second.time_ns > wall_ns_ / 5;
}

}  // namespace caseprof::analysis
