#include "analysis/distribution.hpp"

#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace caseprof::analysis {

std::uint64_t Distribution::middle_of(std::size_t bucket) {
  const std::size_t shift = std::max<std::size_t>(bucket >> bucket_bits, 1) - 1;
  return ((bucket - (shift << bucket_bits)) << shift) + (std::uint64_t{1} << shift) / 2;
}

void Distribution::keep(std::uint64_t value) {
  if (is_exact()) return values_.push_back(value);
  move_values_to_buckets();
  count_in(bucket_of(value), 1);
}

void Distribution::count_in(std::size_t bucket, std::uint64_t count) {
  if (buckets_.empty()) first_bucket_ = bucket;
  if (bucket < first_bucket_) {
    buckets_.insert(buckets_.begin(), first_bucket_ - bucket, 0);
    first_bucket_ = bucket;
  }
  if (bucket - first_bucket_ >= buckets_.size()) buckets_.resize(bucket - first_bucket_ + 1);
  buckets_[bucket - first_bucket_] += count;
}

void Distribution::move_values_to_buckets() {
  for (const std::uint64_t value : std::exchange(values_, {})) count_in(bucket_of(value), 1);
}

void Distribution::absorb(const Distribution& other) {
  for (const std::uint64_t value : other.values_) add(value);
  if (other.is_exact()) return;
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  move_values_to_buckets();
  for (std::size_t slot = 0; slot < other.buckets_.size(); ++slot)
    count_in(other.first_bucket_ + slot, other.buckets_[slot]);
}

// The count, and then the values themselves, or else the sum, the extremes, and the buckets from the first.
std::vector<std::uint64_t> Distribution::to_numbers() const {
  std::vector<std::uint64_t> numbers{count_};
  if (!is_exact()) numbers.insert(numbers.end(), {sum_, min_, max_, first_bucket_});
  const std::vector<std::uint64_t>& rest = is_exact() ? values_ : buckets_;
  numbers.insert(numbers.end(), rest.begin(), rest.end());
  return numbers;
}

Distribution Distribution::from_numbers(const std::vector<std::uint64_t>& numbers) {
  Distribution times;
  constexpr std::ptrdiff_t head = 5;
  if (std::ssize(numbers) > head && numbers[0] > most_exact && numbers[4] <= bucket_of(numbers[3]) &&
      std::reduce(numbers.begin() + head, numbers.end()) == numbers[0]) {
    std::tie(times.count_, times.sum_, times.min_, times.max_, times.first_bucket_) =
        std::tie(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
    times.buckets_.assign(numbers.begin() + head, numbers.end());
    return times;
  }
  if (numbers.empty() || numbers[0] != numbers.size() - 1)
    throw std::runtime_error("a distribution is damaged");
  for (std::size_t index = 1; index < numbers.size(); ++index) times.add(numbers[index]);
  return times;
}

std::uint64_t Distribution::percentile(unsigned percent) const {
  const std::uint64_t rank = std::max<std::uint64_t>((count_ * percent + 99) / 100, 1);
  if (is_exact()) {
    std::vector<std::uint64_t> values = values_;
    const auto ranked = values.begin() + static_cast<std::ptrdiff_t>(rank - 1);
    std::ranges::nth_element(values, ranked);
    return *ranked;
  }
  std::size_t slot = 0;
  for (std::uint64_t reached = buckets_[0]; reached < rank;) reached += buckets_[++slot];
  return std::clamp(middle_of(first_bucket_ + slot), min_, max_);
}

}  // namespace caseprof::analysis
