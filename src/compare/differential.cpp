#include "compare/differential.hpp"

#include <array>
#include <cmath>

#include "analysis/main_thread.hpp"
#include "compare/function_shares.hpp"
#include "profile/stack_walk.hpp"
#include "results/profile_file.hpp"

namespace caseprof::compare {
namespace {

void add_side(profile::Profile& both, std::size_t side_index, const Side& side, const MetricKind& kind,
              double cost) {
  const auto loaded = profile_of(side, kind);
  const profile::Profile& own = *loaded;
  const auto metric = own.find_metric(kind.in_profile);
  if (!metric) return;
  const std::vector<std::int64_t> self = analysis::measured_by_stack(own, *metric);
  const std::vector<std::int64_t> inclusive = profile::with_callees(own, self);
  if (inclusive.front() <= 0) return;
  const double scale = cost / differential_resolution / static_cast<double>(inclusive.front());

  std::vector<profile::FunctionId> functions;
  functions.reserve(own.functions().size());
  for (const profile::Function& function : own.functions())
    functions.push_back(both.intern(
        profile::Function{matching_name(function, side.program), function.file, function.module}));
  std::vector<profile::StackId> stacks(self.size());
  for (std::size_t index = 1; index < self.size(); ++index) {
    if (inclusive[index] == 0) continue;
    const profile::Stack& stack = own.stacks()[index];
    stacks[index] =
        both.push(stacks[profile::index_of(stack.caller)],
                  both.intern(profile::Frame{functions[profile::index_of(own[stack.frame].function)]}));
    std::array<std::int64_t, 2> values{};
    values.at(side_index) = std::llround(static_cast<double>(self[index]) * scale);
    if (self[index] != 0) both.add({stacks[index]}, values);
  }
}

}  // namespace

std::shared_ptr<const profile::Profile> profile_of(const Side& side, const MetricKind& kind) {
  if (side.imported) return side.imported;
  return std::make_shared<profile::Profile>(results::read_stored_profile(side.folder, kind.profiler));
}

std::optional<profile::Profile> differential_profile(const CaseChange& change, const MetricChange& metric) {
  if (metric.all_functions.empty()) return std::nullopt;
  profile::Profile both({{"old", metric.kind.unit}, {"new", metric.kind.unit}});
  add_side(both, 0, *change.before, metric.kind, metric.cost.before);
  add_side(both, 1, *change.after, metric.kind, metric.cost.after);
  return both;
}

}  // namespace caseprof::compare
