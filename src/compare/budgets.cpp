#include "compare/budgets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compare/observation.hpp"
#include "formats/quantity.hpp"
#include "formats/short_names.hpp"
#include "formats/wanted_function.hpp"
#include "results/profile_file.hpp"

namespace caseprof::compare {
namespace {

constexpr std::size_t frames_named = 8;
constexpr std::size_t columns_per_frame = 60;

// The self cost of each distinct sequence of names.
class NamedStacks {
 public:
  NamedStacks(const profile::Profile& source, const Budget& budget) {
    const std::vector<std::int64_t> self =
        measured_by_stack(source, source.find_metric(budget.metric).value());
    std::vector<bool> is_wanted;
    std::vector<profile::FrameId> frames;
    for (const profile::Function& function : source.functions()) {
      is_wanted.push_back(budget.function.empty() ||
                          formats::WantedFunction(budget.function).matches(function.name));
      frames.push_back(named_.intern(profile::Frame{named_.intern(profile::Function{function.name})}));
    }
    std::vector<profile::StackId> stacks(self.size());
    for (std::size_t index = 1; index < self.size(); ++index) {
      const profile::Stack& stack = source.stacks()[index];
      const std::size_t function = profile::index_of(source[stack.frame].function);
      stacks[index] = named_.push(stacks[profile::index_of(stack.caller)], frames[function]);
      all_ += self[index];
      if (is_wanted[function] && self[index] > 0) named_.add({stacks[index]}, {self[index]});
    }
  }

  // The wanted part of all that the profile holds.
  double share() const {
    return all_ == 0 ? 0 : static_cast<double>(named_.total(0)) / static_cast<double>(all_);
  }

  // Empty if there is none.
  std::string heaviest() const {
    std::vector<std::size_t> samples(named_.samples().size());
    std::iota(samples.begin(), samples.end(), 0);
    std::erase_if(samples,
                  [this](std::size_t index) { return name_of_leaf(index) == profile::unsampled_frame; });
    if (samples.empty()) return "";
    const std::size_t best =
        std::ranges::max(samples, {}, [this](std::size_t index) { return named_.values(index)[0]; });
    const std::vector<profile::FrameId> frames = named_.frames_of(named_.samples()[best].stack);
    std::vector<std::string> names(frames.size() > frames_named ? 1 : 0, "...");
    for (const profile::FrameId frame : std::span(frames).last(std::min(frames.size(), frames_named)))
      names.push_back(formats::fit_name(named_[named_[frame].function].name, columns_per_frame));
    return fmt::format("\nHeaviest stack, with {}: {}",
                       formats::format_share(static_cast<double>(named_.values(best)[0]),
                                             static_cast<double>(named_.total(0))),
                       fmt::join(names, " > "));
  }

 private:
  const std::string& name_of_leaf(std::size_t sample) const {
    return named_[named_[named_[named_.samples()[sample].stack].frame].function].name;
  }

  profile::Profile named_{{{"cost", ""}}};
  std::int64_t all_ = 0;
};

std::string why_unmeasured(const Budget& budget, const Observation& observation,
                           const results::CaseRecord& record) {
  std::vector<std::string> reasons = observation.warnings;
  if (const results::ProfileSummary* summary = record.summary_of(budget.profiler))
    results::add_new_texts(reasons, summary->warnings);
  return fmt::format("{}", fmt::join(reasons, " "));
}

// Counts that are too low can show that a case is over its budget, but not that it is within it.
std::string doubt_about(const Budget& budget, const std::string& subject, const results::CaseRecord& record) {
  const results::ProfileSummary* summary = record.summary_of(budget.profiler);
  if (summary == nullptr) return "";
  const auto gap = std::ranges::find_if(summary->warnings, results::says_counts_are_low);
  return gap == summary->warnings.end()
             ? ""
             : fmt::format("cannot check the budget for {} ({}). {}", subject, budget.origin, *gap);
}

// Empty if the case is within it.
std::string breach_of(const Budget& budget, const Observation& observation,
                      const std::filesystem::path& case_folder, results::CaseRecord& record) {
  const std::string subject = budget.function.empty() ? budget.title : "calls to " + budget.function;
  // A benchmark's cost is on the clock that it chose.
  const Measure* measure =
      budget.metric == "cpu" ? &observation.measures.front() : observation.find(budget.metric);
  if (measure == nullptr) {
    return fmt::format("cannot check the budget for {} ({}): it was not measured. {}", subject, budget.origin,
                       why_unmeasured(budget, observation, record));
  }
  if (measure->value <= budget.limit && budget.function.empty()) return doubt_about(budget, subject, record);
  std::optional<NamedStacks> stacks;
  if (!measure->kind.profiler.empty())
    stacks.emplace(results::read_stored_profile(case_folder, measure->kind.profiler), budget);
  const double value = budget.function.empty() ? measure->value : measure->value * stacks.value().share();
  if (value == 0 && budget.limit > 0) {
    record.warnings.push_back(
        fmt::format("No call to {} was counted, so its budget ({}) checks nothing. Check the name.",
                    budget.function, budget.origin));
  }
  constexpr double rounding = 1 + 1e-9;
  if (value <= budget.limit * rounding) return doubt_about(budget, subject, record);
  return fmt::format("over budget: {} {}{}, where {} allows {}{}", subject,
                     formats::format_quantity(value, measure->kind.unit),
                     observation.is_per_iteration && budget.profiler == "cpu" ? " per iteration" : "",
                     budget.origin, formats::format_quantity(budget.limit, measure->kind.unit),
                     stacks ? stacks->heaviest() : "");
}

}  // namespace

void check_budgets(std::span<const Budget> budgets, const std::filesystem::path& case_folder,
                   results::CaseRecord& record) {
  const auto covers = [&record](const Budget& budget) { return budget.covers(record.id.name); };
  if (record.status != results::Status::passed || std::ranges::none_of(budgets, covers)) return;
  Names names;
  const Observation observation = observe(case_folder, record, names);
  std::vector<std::string> breaches;
  for (const Budget& budget : budgets) {
    if (covers(budget)) breaches.push_back(breach_of(budget, observation, case_folder, record));
  }
  std::erase(breaches, "");
  if (breaches.empty()) return;
  record.status = results::Status::failed;
  record.reason = fmt::format("{}", fmt::join(breaches, "\n"));
}

}  // namespace caseprof::compare
