#pragma once

#include <cstdint>

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::analysis {

// Of the short cases that share a recording, a few get a sample that stands for more than their own time, and
// the others get none. Each profile is cut to its case's time. In a sum of them the samples get their full
// weight back, out of the others' [unsampled], or short cases would count for less than long ones.
class Surplus {
 public:
  struct Weights {
    double sampled = 1;
    double unsampled = 1;
  };

  // Every part of the sum comes here before any is weighed.
  void add(const results::ProfileSummary& part);
  Weights weights_of(const results::ProfileSummary& part) const;
  void weigh(profile::Profile& profile, const results::ProfileSummary& part) const;

  // By how much of itself a part's sampled time is to grow, and how much of that the unsampled time has room
  // for.
  static double growth_of(const results::ProfileSummary& part);
  double granted_share() const;

 private:
  std::int64_t surplus_ns_ = 0;
  std::int64_t unsampled_ns_ = 0;
};

}  // namespace caseprof::analysis
