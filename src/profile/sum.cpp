#include "profile/sum.hpp"

namespace caseprof::profile {
namespace {

void clear_metric(Profile& profile, std::size_t metric) {
  std::vector<std::int64_t> change(profile.metrics().size());
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    change[metric] = -profile.values(index)[metric];
    profile.add(profile.samples()[index], change);
  }
}

}  // namespace

void add_execution(Profile& total, Profile other) {
  if (const auto peak = other.find_metric("peak_space"); peak && other.metrics() == total.metrics())
    clear_metric(other.total(*peak) > total.total(*peak) ? total : other, *peak);
  total.merge(other);
}

}  // namespace caseprof::profile
