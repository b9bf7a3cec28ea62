#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace caseprof::analysis {

// Durations, in bounded memory: each value while they are few, and then a histogram.
class Distribution {
 public:
  static constexpr std::uint64_t most_exact = 1000;
  // Each power of two has 64 buckets, and a bucket stands for its middle.
  static constexpr int bucket_bits = 6;
  static constexpr double relative_error = 1.0 / (2 << bucket_bits);

  void add(std::uint64_t value) {
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    sum_ += value;
    ++count_;
    const std::size_t slot = bucket_of(value) - first_bucket_;
    if (slot < buckets_.size()) {
      ++buckets_[slot];
    } else {
      keep(value);
    }
  }
  void absorb(const Distribution& other);

  // For storing it whole. The second throws std::runtime_error if the numbers are not the first's.
  std::vector<std::uint64_t> to_numbers() const;
  static Distribution from_numbers(const std::vector<std::uint64_t>& numbers);

  std::uint64_t count() const { return count_; }
  std::uint64_t sum() const { return sum_; }
  bool is_exact() const { return count_ <= most_exact; }
  // These three need a value. A percentile is the least value that so many in a hundred do not exceed.
  std::uint64_t min() const { return min_; }
  std::uint64_t max() const { return max_; }
  std::uint64_t percentile(unsigned percent) const;

 private:
  static int shift_of(std::uint64_t value) {
    return std::max(static_cast<int>(std::bit_width(value)) - bucket_bits - 1, 0);
  }
  static std::size_t bucket_of(std::uint64_t value) {
    return (static_cast<std::size_t>(shift_of(value)) << bucket_bits) + (value >> shift_of(value));
  }
  static std::uint64_t middle_of(std::size_t bucket);
  void keep(std::uint64_t value);
  void count_in(std::size_t bucket, std::uint64_t count);
  void move_values_to_buckets();

  std::uint64_t count_ = 0;
  std::uint64_t sum_ = 0;
  std::uint64_t min_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t max_ = 0;
  std::size_t first_bucket_ = 0;
  // One of the two is empty.
  std::vector<std::uint64_t> buckets_;
  std::vector<std::uint64_t> values_;
};

}  // namespace caseprof::analysis
