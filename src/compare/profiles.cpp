#include "compare/profiles.hpp"

#include <fmt/format.h>

#include "compare/case_change.hpp"
#include "compare/cause.hpp"
#include "os/error.hpp"

namespace caseprof::compare {

Comparison compare_profiles(profile::Profile before, const std::string& old_name, profile::Profile after,
                            const std::string& new_name, double threshold) {
  const std::string wanted = after.metrics()[after.default_metric].name;
  const auto same = before.find_metric(wanted);
  if (!same) {
    throw os::Error(
        fmt::format("cannot compare {}, which measures {}, with {}, which measures {}. Record both in the "
                    "same way, or choose with --metric.",
                    old_name, before.metrics()[before.default_metric].name, new_name, wanted));
  }
  before.default_metric = *same;
  Names names;
  const Observation then = observe(before, names);
  const Observation now = observe(after, names);
  Comparison comparison{old_name, new_name, {.threshold = threshold}};
  CaseChange& change =
      comparison.cases.emplace_back(compare_case({{&then, 1}, {&now, 1}}, comparison.rules, names));
  change.id.name = std::filesystem::path(new_name).filename();
  change.before->imported = std::make_shared<profile::Profile>(std::move(before));
  change.after->imported = std::make_shared<profile::Profile>(std::move(after));
  locate_causes(change);
  return comparison;
}

}  // namespace caseprof::compare
