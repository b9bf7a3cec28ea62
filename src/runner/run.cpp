#include "runner/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "os/interrupt.hpp"
#include "os/machine.hpp"
#include "results/kept_folders.hpp"
#include "runner/jobs.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;

// The first perf event after an idle second takes 15 ms, which can pass while the cases are listed. A failure
// stays in the future, and comes again to whoever needs the rings.
std::future<void> open_rings_early(record::Workspace& workspace, const capture::Choice& choice) {
  if (choice.profilers.empty() || choice.settings.engine == record::EngineChoice::timer) return {};
  return std::async(std::launch::async, [&workspace] { workspace.rings(); });
}

}  // namespace

Run::Run(const std::vector<std::vector<std::string>>& commands, RunOptions options)
    : options_(std::move(options)),
      workspace_(options_.cases.choice.settings.frequency_hz),
      first_runner_(workspace_, options_.cases),
      rings_opened_(open_rings_early(workspace_, options_.cases.choice)),
      selection_(
          select_cases(commands, options_, options_.cases.caller, first_runner_.lister(), options_.sessions)),
      shared_(options_.one_process
                  ? share_processes(cases(), options_.cases, options_.shard, processor_count())
                  : SharedProcesses()),
      scheduler_(turns(), processor_count()) {
  for (const SelectedCase& selected : turns()) {
    if (selected.suite->is_session()) sessions_.try_emplace(&selected, selected, options_);
  }
}

std::vector<std::string> Run::idle_budgets() const {
  std::vector<std::string_view> names;
  for (const SelectedCase& selected : cases()) {
    if (!selected.suite->is_session()) names.emplace_back(selected.id.name);
  }
  for (const auto& [shared, found] : sessions_) {
    if (!found.is_complete()) return {};
    for (const auto& [id, selected] : found.chosen()) names.emplace_back(id.name);
  }
  std::vector<std::string> warnings;
  for (const compare::Budget& budget : options_.cases.budgets) {
    const auto covers = [&budget](std::string_view name) { return budget.covers(std::string(name)); };
    if (selection_.is_complete && std::ranges::none_of(names, covers))
      warnings.push_back(fmt::format("The budget at {} is for cases like '{}', and none of these is.",
                                     budget.origin, budget.pattern));
  }
  return warnings;
}

std::vector<std::string> Run::notes() {
  std::vector<std::string> notes = selection_.omissions;
  std::ranges::copy(shared_.omissions, std::back_inserter(notes));
  if (const std::string refusal = workspace_.perf_refusal(); !refusal.empty())
    notes.push_back("The timer engine took the samples, as the perf engine " + refusal);
  const bool could_share = !options_.one_process && options_.cases.min_time == 0ns;
  if (std::string advice = start_up_.advice(); could_share && !advice.empty())
    notes.push_back(std::move(advice));
  return notes;
}

void Run::check_profilers() {
  require_profilers(workspace_, options_.cases);
  if (!options_.counts_if_possible) require_counter(options_.cases.choice);
}

std::size_t Run::processor_count() const {
  // Benchmarks get half of the CPUs, so that the analysis and their neighbours disturb them less.
  const bool has_benchmarks = std::ranges::any_of(selection_.suites, &suites::Suite::is_benchmark);
  const std::size_t suitable = os::usable_cpu_count() / (has_benchmarks ? 2 : 1);
  return std::max<std::size_t>(options_.jobs.value_or(suitable), 1);
}

std::size_t Run::job_count() const { return std::clamp<std::size_t>(turns().size(), 1, processor_count()); }

Run::Result Run::execute(const results::ResultFolder& folder, const Progress& progress) {
  Result result;
  try {
    result.none_failed = run_jobs(folder, progress);
  } catch (const std::exception&) {
    results::remove_superseded_kept_folders(folder, {}, folder.started());
    throw;
  }
  std::vector<results::Renewal> renewals;
  if (!os::interrupt_latch().is_set()) {
    folder.describe_run();
    renewals = selection_.renewals();
    for (const auto& [id, members] : shared_.members)
      std::ranges::find(renewals, id.suite, &results::Renewal::suite)->cases.insert(id);
    for (const auto& [shared, found] : sessions_) {
      renewals.push_back(found.renewal());
      // Its plugin promises to replace only cases of the same names.
      if (options_.guest) renewals.back().is_whole = false;
    }
  }
  for (results::Renewal& renewal : renewals)
    renewal.is_shared = options_.cases.caller.suite || options_.shard;
  result.removed_cases = results::remove_superseded(folder, renewals);
  results::remove_superseded_kept_folders(folder, {{{"", std::move(renewals)}}}, folder.started());
  return result;
}

bool Run::run_jobs(const results::ResultFolder& folder, const Progress& progress) {
  std::atomic<bool> none_failed = true;
  FirstError error;
  // A case that is over its budget fails only once it has been analysed.
  Progress watched = progress;
  watched.stored = [&](const results::StoredCase& stored) {
    if (results::is_failure(stored.record.status)) none_failed = false;
    progress.stored(stored);
  };
  {
    Jobs jobs(workspace_, options_, folder, watched, error, start_up_, job_count(), turns().size());
    const auto run_cases = [&](CaseRunner& runner) {
      error.guard([&] {
        for (auto turn = scheduler_.next(); turn && jobs.should_go_on(); turn = scheduler_.next()) {
          const SelectedCase& selected = turns()[turn->index];
          const auto members = shared_.members.find(selected.id);
          const results::Status status =
              selected.suite->is_session()       ? jobs.run_session(sessions_.at(&selected))
              : members != shared_.members.end() ? jobs.run_shared(runner, selected, members->second)
                                                 : jobs.run(runner, selected, *turn);
          if (severity(status) > severity(results::Status::passed)) none_failed = false;
          scheduler_.finish(*turn, status);
        }
      });
      // The others may be waiting for a turn that this job did not finish.
      scheduler_.stop();
    };
    std::vector<std::jthread> other_jobs;
    while (other_jobs.size() + 1 < job_count()) {
      other_jobs.emplace_back([&] {
        error.guard([&] {
          CaseRunner runner(workspace_, options_.cases);
          run_cases(runner);
        });
      });
    }
    run_cases(first_runner_);
    other_jobs.clear();
    error.guard([&] { jobs.finish(); });
  }
  error.rethrow();
  return none_failed;
}

}  // namespace caseprof::runner
