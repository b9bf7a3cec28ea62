#include "results/case_record.hpp"

#include <algorithm>

#include "results/stored_case.hpp"

namespace caseprof::results {

std::string_view name_of(Status status) {
  switch (status) {
    case Status::passed:
      return "passed";
    case Status::failed:
      return "failed";
    case Status::crashed:
      return "crashed";
    case Status::timeout:
      return "timeout";
    case Status::skipped:
      return "skipped";
    case Status::interrupted:
      return "interrupted";
  }
  return {};
}

bool is_failure(Status status) {
  return status == Status::failed || status == Status::crashed || status == Status::timeout;
}

int severity(Status status) {
  constexpr std::array order{Status::skipped, Status::passed,  Status::interrupted,
                             Status::failed,  Status::timeout, Status::crashed};
  return static_cast<int>(std::ranges::find(order, status) - order.begin());
}

void Sampling::add_counts(const Sampling& other) {
  samples += other.samples;
  lost_samples += other.lost_samples;
  truncated_samples += other.truncated_samples;
  unsampled_ns += other.unsampled_ns;
  if (other.surplus_ns) surplus_ns = surplus_ns.value_or(0) + *other.surplus_ns;
}

void add_new_texts(std::vector<std::string>& texts, const std::vector<std::string>& more) {
  for (const std::string& text : more) {
    if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
  }
}

void number_namesakes(std::vector<BenchmarkResult>& rows) {
  std::map<std::string, int> counts;
  for (BenchmarkResult& row : rows) row.occurrence = ++counts[row.name];
}

bool ProfileSummary::has_stacks() const {
  return std::ranges::count(files, profiler + profile_extension) > 0;
}

const ProfileSummary* CaseRecord::summary_of(profile::Splits splits) const {
  for (const ProfileSummary& summary : profiles) {
    for (const profile::Metric& metric : summary.metrics) {
      if (metric.meaning.splits == splits) return &summary;
    }
  }
  return nullptr;
}

const ProfileSummary* CaseRecord::summary_of(std::string_view profiler) const {
  const auto found = std::ranges::find(profiles, profiler, &ProfileSummary::profiler);
  return found == profiles.end() ? nullptr : &*found;
}

}  // namespace caseprof::results
