#include "profilers/stack_totals.hpp"

#include <cmath>

#include "record/stack_namer.hpp"

namespace caseprof::profilers {

std::span<std::int64_t> StackTotals::operator[](Key key) {
  const std::size_t first = profile::index_of(keys_.intern(key)) * metric_count_;
  if (first == values_.size()) values_.resize(first + metric_count_);
  return std::span(values_).subspan(first, metric_count_);
}

std::int64_t StackTotals::total(std::size_t metric) const {
  std::int64_t sum = 0;
  for (std::size_t index = metric; index < values_.size(); index += metric_count_) sum += values_[index];
  return sum;
}

void StackTotals::add(const StackTotals& other) {
  auto added = other.values_.begin();
  for (const Key& key : other.keys_.values()) {
    for (std::int64_t& value : (*this)[key]) value += *added++;
  }
}

void StackTotals::scale_to(std::size_t metric, std::int64_t wanted) {
  // Each value takes its share of what is left, so the rounding errors do not add up.
  std::int64_t left = total(metric);
  for (std::size_t index = metric; index < values_.size() && left > 0; index += metric_count_) {
    const double share = static_cast<double>(values_[index]) / static_cast<double>(left);
    left -= values_[index];
    values_[index] = std::llround(share * static_cast<double>(wanted));
    wanted -= values_[index];
  }
}

results::Notices StackTotals::add_to(profile::Profile& profile, record::Recording& recording) const {
  record::StackNamer namer(recording.tree(), profile, keys_.values().size());
  std::span<const std::int64_t> values = values_;
  for (const Key& key : keys_.values()) {
    profile.add({namer.name(key.stack), profile.intern(recording.threads()[key.thread])},
                values.first(metric_count_));
    values = values.subspan(metric_count_);
  }
  results::Notices notices;
  for (std::string& reason : namer.warnings())
    notices.push_back(notice(results::NoticeCode::unnamed, std::move(reason)));
  return notices;
}

}  // namespace caseprof::profilers
