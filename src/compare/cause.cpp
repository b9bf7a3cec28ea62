#include "compare/cause.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/main_thread.hpp"
#include "analysis/own_code.hpp"
#include "compare/differential.hpp"
#include "compare/function_shares.hpp"
#include "compare/line_changes.hpp"
#include "profile/stack_walk.hpp"

namespace caseprof::compare {
namespace {

double gain_of(const CostChange& cost) { return cost.after - cost.before; }

bool explains_most(const CostChange& part, const MetricChange& metric) {
  return gain_of(part) / gain_of(metric.cost) > 0.5;
}

bool is_certain(const CostChange& cost) {
  return cost.change.interval && cost.change.interval->excludes_zero();
}

// One whose self cost explains the change has nothing below it that could.
const FunctionChange* deepest_suspect(const MetricChange& metric, bool must_be_certain) {
  const FunctionChange* deepest = nullptr;
  const auto rank = [&](const FunctionChange& function) {
    const bool is_itself = explains_most(function.self, metric);
    return std::pair(is_itself ? std::abs(gain_of(function.self)) : 0, function.depth);
  };
  for (const FunctionChange& function : metric.functions) {
    const auto tells = [&](const CostChange& cost) {
      return explains_most(cost, metric) && (!must_be_certain || is_certain(cost));
    };
    if (!function.is_own || !explains_most(function.inclusive, metric)) continue;
    if (!tells(function.self) && !tells(function.inclusive)) continue;
    if (deepest == nullptr || rank(function) > rank(*deepest)) deepest = &function;
  }
  return deepest;
}

// What each line of the function costs with its callees, if the whole is `cost`.
LineCosts costs_by_line(const Side& side, const MetricKind& kind, double cost, const std::string& name) {
  const profile::Profile own = analysis::own_code_of(*profile_of(side, kind), analysis::Waits::merged);
  const auto metric = own.find_metric(kind.in_profile);
  if (!metric) return {};
  const auto inclusive = profile::with_callees(own, analysis::measured_by_stack(own, *metric));
  std::vector<bool> is_it;
  for (const profile::Function& function : own.functions())
    is_it.push_back(matching_name(function, side.program) == name);
  LineCosts lines;
  for (std::size_t stack = 1; stack < inclusive.size(); ++stack) {
    const profile::Frame& frame = own[own.stacks()[stack].frame];
    if (!is_it[profile::index_of(frame.function)] || inclusive[stack] <= 0) continue;
    lines[{own[frame.function].file, frame.line}] +=
        cost * static_cast<double>(inclusive[stack]) / static_cast<double>(inclusive.front());
  }
  return lines;
}

void locate(Cause& cause, const CaseChange& change, const MetricChange& metric) {
  auto costlier = costs_by_line(*change.after, metric.kind, metric.cost.after, cause.name);
  auto cheaper = costs_by_line(*change.before, metric.kind, metric.cost.before, cause.name);
  if (metric.verdict == Verdict::faster) std::swap(costlier, cheaper);
  if (const auto line = line_that_gained_most(cheaper, costlier)) std::tie(cause.file, cause.line) = *line;
}

}  // namespace

std::optional<Cause> find_cause(const MetricChange& metric) {
  const FunctionChange* found = metric.has_changed() ? deepest_suspect(metric, true) : nullptr;
  if (found == nullptr) return std::nullopt;
  return Cause{found->name, found->inclusive.change.value};
}

std::optional<Cause> find_likeliest(const MetricChange& metric) {
  if (metric.cause || !(metric.is_suspect || metric.verdict == Verdict::slower)) return std::nullopt;
  const FunctionChange* found = deepest_suspect(metric, false);
  // Else the one that grew most by itself.
  const auto first_own = std::ranges::find_if(metric.functions, &FunctionChange::is_own);
  if (first_own != metric.functions.end() && gain_of(first_own->self) > 0 &&
      (found == nullptr || !explains_most(found->self, metric)))
    found = &*first_own;
  if (found == nullptr) return std::nullopt;
  return Cause{found->name, found->inclusive.change.value};
}

bool is_cause_settled(const MetricChange& metric) {
  const FunctionChange* suspect = metric.has_changed() ? deepest_suspect(metric, false) : nullptr;
  if (suspect == nullptr || !suspect->inclusive.change.interval) return true;  // more rounds would bring none
  if (suspect != deepest_suspect(metric, true)) return false;
  // A callee whose interval reaches past half of the change may yet turn out to be the cause.
  const double half = metric.cost.change.value / 2;
  return explains_most(suspect->self, metric) ||
         std::ranges::none_of(metric.functions, [&](const FunctionChange& function) {
           const auto& interval = function.inclusive.change.interval;
           return function.is_own && function.depth > suspect->depth && interval && interval->low < half &&
                  half < interval->high;
         });
}

void locate_causes(CaseChange& change) {
  for (MetricChange& metric : change.metrics) {
    try {
      // A cause that the time has from the count may be in no sample.
      const MetricChange* count = change.metric_of(Witness::count);
      const bool is_counted = metric.cause && metric.kind.witness == Witness::time && count != nullptr &&
                              count->cause && count->cause->name == metric.cause->name;
      if (metric.cause) locate(*metric.cause, change, is_counted ? *count : metric);
      if (metric.likeliest) locate(*metric.likeliest, change, metric);
    } catch (const std::runtime_error&) {
      continue;  // rounds that were never added up; the name stands without a place
    }
  }
}

void drop_passing_functions(std::vector<FunctionChange>& functions, const std::optional<Cause>& cause) {
  constexpr double negligible = 0.02;
  std::erase_if(functions, [&](const FunctionChange& function) {
    const double inclusive = std::abs(gain_of(function.inclusive));
    return function.fate == Fate::kept && !(cause && cause->name == function.name) &&
           std::abs(gain_of(function.self)) < negligible * inclusive;
  });
}

}  // namespace caseprof::compare
