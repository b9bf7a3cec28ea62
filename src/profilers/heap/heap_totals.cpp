#include "profilers/heap/heap_totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wire/heap.hpp"

#include "formats/sample_types.hpp"

namespace caseprof::profilers {
namespace {

struct Weight {
  double objects;
  std::int64_t bytes;
};

Weight weight_of(const HeapTotals::Block& block) {
  if (block.interval <= wire::Allocation::among_first) return {1, static_cast<std::int64_t>(block.size)};
  const auto size = static_cast<double>(block.size);
  const double chance = -std::expm1(-(size + 1) / block.interval);
  return {1 / chance, std::llround(size / chance)};
}

}  // namespace

std::vector<profile::Metric> HeapTotals::metrics() {
  using formats::sample_type;
  return {sample_type("alloc_objects", "count"), sample_type("alloc_space", "bytes"),
          sample_type("inuse_objects", "count"), sample_type("inuse_space", "bytes"),
          sample_type("peak_space", "bytes")};
}

profile::SampleId HeapTotals::row_for(StackTotals::Key key) {
  const profile::SampleId id = keys_.intern(key);
  if (profile::index_of(id) == rows_.size()) rows_.emplace_back();
  return id;
}

void HeapTotals::allocate(const Block& block) {
  const Weight weight = weight_of(block);
  Row& row = rows_[profile::index_of(block.row)];
  row.allocated_objects += weight.objects;
  row.allocated_bytes += weight.bytes;
  change_use(block, 1);
}

void HeapTotals::change_use(const Block& block, int sign) {
  const Weight weight = weight_of(block);
  Row& row = rows_[profile::index_of(block.row)];
  row.objects_in_use += sign * weight.objects;
  row.bytes_in_use += sign * weight.bytes;
  change_held(row, sign * weight.bytes);
}

void HeapTotals::abandon(const Block& block) {
  change_held(rows_[profile::index_of(block.row)], -weight_of(block).bytes);
}

void HeapTotals::change_held(Row& row, std::int64_t bytes) {
  row.bytes_at_peak = at_peak(row);
  row.saved_for_peak = peak_number_;
  row.held_bytes += bytes;
  held_bytes_ += bytes;
  if (held_bytes_ > peak_bytes_) {
    peak_bytes_ = held_bytes_;
    ++peak_number_;
  }
}

void HeapTotals::absorb(const HeapTotals& other) {
  const bool is_higher = other.peak_bytes_ > peak_bytes_;
  if (is_higher) {
    peak_bytes_ = other.peak_bytes_;
    for (Row& row : rows_) {
      row.bytes_at_peak = 0;
      row.saved_for_peak = peak_number_;
    }
  }
  for (std::size_t index = 0; index < other.rows_.size(); ++index) {
    const Row& added = other.rows_[index];
    const profile::SampleId id = row_for(other.keys_.values()[index]);
    Row& row = rows_[profile::index_of(id)];
    row.allocated_objects += added.allocated_objects;
    row.allocated_bytes += added.allocated_bytes;
    row.objects_in_use += added.objects_in_use;
    row.bytes_in_use += added.bytes_in_use;
    row.bytes_at_peak = is_higher ? other.at_peak(added) : at_peak(row);
    row.saved_for_peak = peak_number_;
  }
}

StackTotals HeapTotals::by_stack() const {
  StackTotals totals(metrics().size());
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const Row& row = rows_[index];
    const std::array<std::int64_t, 5> values{std::llround(row.allocated_objects), row.allocated_bytes,
                                             std::llround(row.objects_in_use), row.bytes_in_use,
                                             at_peak(row)};
    std::ranges::copy(values, totals[keys_.values()[index]].begin());
  }
  return totals;
}

}  // namespace caseprof::profilers
