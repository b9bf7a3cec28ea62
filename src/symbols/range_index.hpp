#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace caseprof::symbols {

// Finds which of many address ranges, possibly nested, holds an address.
template <typename Value>
class RangeIndex {
 public:
  struct Range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    Value value;
  };

  RangeIndex() = default;
  explicit RangeIndex(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
    std::stable_sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) {
      return a.start != b.start ? a.start < b.start : a.end > b.end;
    });
    reach_.reserve(ranges_.size());
    for (const Range& range : ranges_)
      reach_.push_back(std::max(range.end, reach_.empty() ? 0 : reach_.back()));
  }

  // The innermost range that holds `address`, or null. Of equal ranges it is the one that no other is
  // `better` than, and then the first given.
  template <typename Better>
  const Range* find(std::uint64_t address, Better better) const {
    const auto after = std::partition_point(ranges_.begin(), ranges_.end(),
                                            [&](const Range& range) { return range.start <= address; });
    const Range* found = nullptr;
    for (auto i = after - ranges_.begin(); i > 0 && reach_[i - 1] > address; --i) {
      const Range& range = ranges_[i - 1];
      if (found != nullptr && (range.start != found->start || range.end != found->end)) break;
      if (address < range.end && (found == nullptr || !better(found->value, range.value))) found = &range;
    }
    return found;
  }
  const Range* find(std::uint64_t address) const {
    return find(address, [](const Value&, const Value&) { return false; });
  }
  // Those with the bounds of one of them, which may be null.
  std::span<const Range> equal_to(const Range* one) const {
    if (one == nullptr) return {};
    const auto [first, last] =
        std::ranges::equal_range(ranges_, std::pair(one->start, ~one->end), {},
                                 [](const Range& range) { return std::pair(range.start, ~range.end); });
    return {first, last};
  }
  const std::vector<Range>& ranges() const { return ranges_; }

 private:
  std::vector<Range> ranges_;
  std::vector<std::uint64_t> reach_;  // the highest end among the ranges up to each one
};

}  // namespace caseprof::symbols
