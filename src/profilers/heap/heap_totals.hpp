#pragma once

#include <cstdint>
#include <vector>

#include "profilers/stack_totals.hpp"

namespace caseprof::profilers {

// Allocated, live and peak memory per stack and thread.
class HeapTotals {
 public:
  // A recorded block, which stands for as many as were passed over for it.
  struct Block {
    std::uint64_t size = 0;
    std::uint32_t interval = 0;  // as in wire::Allocation
    profile::SampleId row{};
  };

  static std::vector<profile::Metric> metrics();
  static constexpr std::size_t default_metric = 1;

  Block describe(StackTotals::Key key, std::uint64_t size, std::uint32_t interval) {
    return {size, interval, row_for(key)};
  }
  void allocate(const Block& block);
  void release(const Block& block) { change_use(block, -1); }
  // Takes a release back.
  void restore(const Block& block) { change_use(block, 1); }
  // For a block whose process has gone: it was never freed, but adds to no later peak.
  void abandon(const Block& block);

  // Sums, but for the peak, which is that of the higher run.
  void absorb(const HeapTotals& other);
  // One value for each of `metrics`.
  StackTotals by_stack() const;

 private:
  struct Row {
    double allocated_objects = 0;
    double objects_in_use = 0;
    std::int64_t allocated_bytes = 0;
    std::int64_t bytes_in_use = 0;
    std::int64_t held_bytes = 0;  // by processes that still run
    // Saved at the row's first change after a peak, so that a new peak need not visit every row.
    std::int64_t bytes_at_peak = 0;
    std::uint64_t saved_for_peak = 0;
  };

  profile::SampleId row_for(StackTotals::Key key);
  void change_use(const Block& block, int sign);
  void change_held(Row& row, std::int64_t bytes);
  std::int64_t at_peak(const Row& row) const {
    return row.saved_for_peak == peak_number_ ? row.bytes_at_peak : row.held_bytes;
  }

  profile::Interner<profile::SampleId, StackTotals::Key> keys_;
  std::vector<Row> rows_;
  std::int64_t held_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
  std::uint64_t peak_number_ = 0;
};

}  // namespace caseprof::profilers
