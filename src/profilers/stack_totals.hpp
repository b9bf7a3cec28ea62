#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <tuple>
#include <vector>

#include "profile/profile.hpp"
#include "record/recording.hpp"
#include "results/notice.hpp"

namespace caseprof::profilers {

// Sums per stack and thread, so that memory follows the distinct stacks and not the length of a run.
class StackTotals {
 public:
  struct Key {
    record::CallPath stack{};
    profile::ThreadId thread{};  // in Recording::threads

    auto key() const { return std::tie(stack, thread); }
    bool operator==(const Key&) const = default;
  };

  explicit StackTotals(std::size_t metric_count) : metric_count_(metric_count) {}

  // One value per metric, valid until the next call.
  std::span<std::int64_t> operator[](Key key);
  std::int64_t total(std::size_t metric) const;
  void add(const StackTotals& other);
  // Scales one metric so that its total is exactly `wanted`.
  void scale_to(std::size_t metric, std::int64_t wanted);

  // Names the stacks and adds them to the profile. Returns the reasons for any names that are missing.
  results::Notices add_to(profile::Profile& profile, record::Recording& recording) const;

 private:
  std::size_t metric_count_;
  profile::Interner<profile::SampleId, Key> keys_;
  std::vector<std::int64_t> values_;
};

}  // namespace caseprof::profilers
