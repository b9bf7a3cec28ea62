#include "runner/shared_processes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "record/probe/preload.hpp"
#include "text/quantity.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;

// A budget may need profilers that the others are to be spared.
bool needs_own_process(const SelectedCase& selected, const CaseOptions& options) {
  const capture::Choice own = without_counting(choice_for(options, selected.id.name));
  return selected.listed.skip_reason || own.profilers != without_counting(options.choice).profilers ||
         own.settings.heap_exact != options.choice.settings.heap_exact;
}

std::optional<std::string> obstacle_to_sharing(const SelectedCase& first, const CaseOptions& options) {
  if (!first.suite->can_share_process())
    return fmt::format("{} does not report each case as it runs, with these settings",
                       first.suite->framework());
  const auto obstacle =
      record::obstacle_to_preloading(placed(first.suite->rerun_command(first.listed), options));
  return obstacle ? std::optional("it " + *obstacle) : std::nullopt;
}

}  // namespace

SharedProcesses share_processes(const std::vector<SelectedCase>& cases, const CaseOptions& options,
                                const std::optional<Shard>& shard, std::size_t jobs) {
  std::map<const suites::Suite*, std::vector<const SelectedCase*>> by_suite;
  for (const SelectedCase& selected : cases) {
    if (!selected.suite->is_session() && !needs_own_process(selected, options))
      by_suite[selected.suite].push_back(&selected);
  }
  SharedProcesses shared;
  std::map<std::string, int> sessions_by_suite;
  for (const SelectedCase& selected : cases) {
    const auto found = by_suite.find(selected.suite);
    if (found != by_suite.end() && found->second.front() == &selected) {
      const std::vector<const SelectedCase*>& members = found->second;
      const auto obstacle = obstacle_to_sharing(selected, options);
      if (obstacle && members.size() > 1) {
        shared.omissions.push_back(
            fmt::format("Despite --one-process, each case of {} had a process of its own: {}.",
                        selected.id.suite, *obstacle));
      }
      // Neighbours stay together, as they often share a set-up.
      for (std::size_t part = 0, parts = obstacle ? 0 : std::min(jobs, members.size()); part < parts;
           ++part) {
        suites::Case listed = shared_case_of(*selected.suite, shard);
        listed.id = {selected.id.suite, listed.id.name, ++sessions_by_suite[selected.id.suite]};
        listed.constraints = selected.listed.constraints;
        listed.rerun = os::Command();
        shared.turns.push_back({selected.suite, listed, listed.id, selected.program});
        const auto at = [&](std::size_t index) {
          return members.begin() + static_cast<std::ptrdiff_t>(members.size() * index / parts);
        };
        shared.members[listed.id].assign(at(part), at(part + 1));
      }
      if (obstacle) by_suite.erase(found);
    }
    if (!by_suite.contains(selected.suite) || needs_own_process(selected, options))
      shared.turns.push_back(selected);
  }
  return shared;
}

void StartUpTally::add(const SelectedCase& selected, const FinishedCase& finished) {
  const std::scoped_lock lock(mutex_);
  if (!finished.measurement) return;
  const std::chrono::nanoseconds wall = finished.measurement->usage().wall;
  whole_ += wall;
  if (!selected.suite->can_share_process() || finished.record.status != results::Status::passed) return;
  // A listing starts the program too, though without its global set-up.
  const auto start_up =
      std::clamp(finished.own_time ? wall - *finished.own_time : selected.listing_time, 0ns, wall);
  if (!first_.emplace(selected.suite, start_up).second) later_ += start_up;
}

std::string StartUpTally::advice() const {
  if (later_ < 200ms || 2 * later_ < whole_) return "";
  return fmt::format("Start-up took most of this run. --one-process would save about {} of its {}.",
                     text::format_time(later_.count()), text::format_time(whole_.count()));
}

}  // namespace caseprof::runner
