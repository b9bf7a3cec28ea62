#include "analysis/surplus.hpp"

#include <algorithm>
#include <cmath>

namespace caseprof::analysis {
namespace {

bool shares_recording(const results::ProfileSummary& part) {
  return part.sampling && part.sampling->surplus_ns;
}

double capped_share(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? std::min(1.0, static_cast<double>(part) / static_cast<double>(whole)) : 0;
}

}  // namespace

void Surplus::add(const results::ProfileSummary& part) {
  if (!part.sampling || !part.sampling->surplus_ns) return;
  surplus_ns_ += *part.sampling->surplus_ns;
  unsampled_ns_ += part.sampling->unsampled_ns;
}

double Surplus::growth_of(const results::ProfileSummary& part) {
  if (!part.sampling || part.total <= part.sampling->unsampled_ns) return 0;
  return static_cast<double>(part.sampling->surplus_ns.value_or(0)) /
         static_cast<double>(part.total - part.sampling->unsampled_ns);
}

double Surplus::granted_share() const { return capped_share(unsampled_ns_, surplus_ns_); }

Surplus::Weights Surplus::weights_of(const results::ProfileSummary& part) const {
  if (!shares_recording(part)) return {};
  return {1 + granted_share() * growth_of(part), 1 - capped_share(surplus_ns_, unsampled_ns_)};
}

void Surplus::weigh(profile::Profile& profile, const results::ProfileSummary& part) const {
  if (!shares_recording(part)) return;
  const Weights weights = weights_of(part);
  std::vector<std::int64_t> change(profile.metrics().size());
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const profile::Sample sample = profile.samples()[index];
    const bool is_unsampled =
        sample.stack != profile::StackId::empty &&
        profile[profile[profile[sample.stack].frame].function].name == profile::unsampled_frame;
    change[profile.default_metric] =
        std::llround(static_cast<double>(profile.values(index)[profile.default_metric]) *
                     ((is_unsampled ? weights.unsampled : weights.sampled) - 1));
    profile.add(sample, change);
  }
}

}  // namespace caseprof::analysis
