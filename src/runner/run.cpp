#include "runner/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "os/interrupt.hpp"
#include "os/machine.hpp"
#include "os/work_queue.hpp"
#include "results/kept_folders.hpp"
#include "runner/count_queue.hpp"
#include "runner/rounds.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;

// Enough to keep cases running while the first one's analysis waits for debug information.
constexpr std::size_t max_cases_awaiting_analysis = 128;
constexpr std::size_t cases_in_a_backlog = 16;

// Starting a case passes between three processes, and one that is woken behind the analysis of the last case
// waits for it, even beside an idle CPU.
constexpr auto next_case_head_start = 3ms;

// Keeps the first exception of several threads.
class FirstError {
 public:
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!happened_.exchange(true)) error_ = std::current_exception();
    }
  }
  bool happened() const { return happened_; }
  // Only once the threads have been joined.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> happened_ = false;
  std::exception_ptr error_;
};

// What the jobs of one run share. Its destructor waits for the analysis.
class Jobs {
 public:
  Jobs(record::Workspace& workspace, const RunOptions& options, const results::ResultFolder& folder,
       const Progress& progress, FirstError& error, StartUpTally& start_up, std::size_t count,
       std::size_t case_count)
      : workspace_(workspace),
        options_(options),
        folder_(folder),
        progress_(progress),
        error_(error),
        start_up_(start_up),
        unstarted_(case_count),
        counts_(workspace, options.cases),
        analysis_((count + 1) / 2, max_cases_awaiting_analysis) {
    if (options.rounds)
      meanwhile_.emplace(results::open_kept_folder(folder, folder.started())).share_run(folder);
  }

  bool should_go_on() const { return !error_.happened() && !os::interrupt_latch().is_set(); }

  // Returns when its processes have ended; it is stored later.
  results::Status run(CaseRunner& runner, const SelectedCase& selected, const Scheduler::Turn& turn) {
    --unstarted_;
    progress_.started(selected.id);
    if (turn.failed_set_up) {
      return store(
          runner.refuse(selected, folder_, fmt::format("its set-up {} failed", *turn.failed_set_up)));
    }
    std::optional<os::InputMark> input;
    const bool runs_again = options_.rounds || has_counter(choice_for(options_.cases, selected.id.name));
    if (runs_again && selected.suite->reads_input()) input.emplace();
    const os::InputMark* mark = input ? &*input : nullptr;
    if (options_.rounds && may_repeat(selected.listed, options_.cases))
      return run_rounds(runner, selected, mark);
    FinishedCase finished = runner.run(selected, folder_);
    const results::Status status = finished.record.status;
    start_up_.add(selected, finished);
    counts_.add(selected, std::move(finished), mark,
                [this](FinishedCase counted) { store(std::move(counted)); });
    return status;
  }

  // Each returns the worst status of its cases.
  results::Status run_session(session::FoundCases& found) {
    const auto choose = [&](suites::SessionListing listing) {
      std::vector<results::CaseId> added;
      std::vector<const SelectedCase*> chosen = found.choose(std::move(listing), added);
      progress_.found(added);
      return chosen;
    };
    return run_many(found.shared(), [&](session::SessionRunner& runner, session::Plan plan) {
      bool has_cases = false;
      plan.choose = choose;
      plan.finished = [&, take = plan.finished](const SelectedCase& selected, FinishedCase finished) {
        has_cases = true;
        found.note_stored(selected.id);
        take(selected, std::move(finished));
      };
      std::optional whole = options_.guest ? runner.follow(*options_.guest, found.shared(), folder_, plan)
                                           : runner.run(found.shared(), folder_, plan);
      // With no test of its own, a guest's session was only about its servers.
      if (options_.guest && !has_cases) whole.reset();
      if (whole) found.note_stored(found.shared().id);
      return whole;
    });
  }

  results::Status run_shared(CaseRunner& alone, const SelectedCase& shared,
                             const std::vector<const SelectedCase*>& cases) {
    progress_.found({shared.id});
    return run_many(shared, [&](session::SessionRunner& runner, session::Plan plan) {
      plan.run_alone = [&](const SelectedCase& selected) { return alone.run(selected, folder_); };
      return runner.share(shared, cases, folder_, plan);
    });
  }

  // Once no job has a case left.
  void finish() { counts_.flush(); }

 private:
  // Whichever thread is last to let go of it stores the case.
  struct OpenRounds {
    OpenRounds(const Jobs& jobs, const results::CaseRecord& first)
        : rounds(jobs.folder_, *jobs.meanwhile_, first) {}

    Rounds rounds;
    Shortfall shortfall;
    std::atomic<std::size_t> users = 1;
  };

  using RunRound = std::function<std::optional<FinishedCase>(session::SessionRunner&, session::Plan)>;

  // A round returns the shared case, if that is to be stored.
  results::Status run_many(const SelectedCase& shared, const RunRound& run_round) {
    --unstarted_;
    results::Status worst = results::Status::skipped;
    std::map<const SelectedCase*, std::shared_ptr<OpenRounds>> open;
    std::map<const SelectedCase*, std::size_t> rounds_done;
    const auto take = [&](const SelectedCase& selected, FinishedCase finished) {
      worst = std::ranges::max(worst, finished.record.status, {}, results::severity);
      std::shared_ptr<OpenRounds>& rounds = open[&selected];
      const bool is_interrupted = finished.record.status == results::Status::interrupted;
      if (!rounds && options_.rounds && !is_interrupted)
        rounds = std::make_shared<OpenRounds>(*this, finished.record);
      if (rounds && is_interrupted) return;
      if (rounds) ++rounds->users;
      const std::size_t number = rounds_done[&selected]++;
      counts_.add(selected, std::move(finished), nullptr, [this, rounds, number](FinishedCase counted) {
        if (rounds) return add_round(rounds, number, std::move(counted));
        store(std::move(counted));
      });
    };
    const session::Plan plan{
        .started =
            [&](const SelectedCase& selected) {
              if (!open.contains(&selected)) progress_.started(selected.id);
            },
        .finished = take,
        .withdrawn = [&](const SelectedCase& selected) { progress_.withdrawn(selected.id); }};
    session::SessionRunner runner(workspace_, options_.cases);
    progress_.started(shared.id);
    error_.guard([&] {
      for (std::size_t round = 0; round < options_.rounds.value_or(1) && should_go_on(); ++round) {
        if (std::optional<FinishedCase> whole = run_round(runner, plan)) take(shared, std::move(*whole));
      }
      if (!open.contains(&shared)) progress_.withdrawn(shared.id);
    });
    for (const auto& [selected, rounds] : open) {
      if (rounds) close(rounds, rounds_done[selected]);
    }
    return worst;
  }

  results::Status store(FinishedCase finished) {
    const results::Status status = finished.record.status;
    if (status == results::Status::interrupted && folder_.has_finished(finished.record.id)) {
      progress_.kept_earlier(finished.record.id);
      return status;
    }
    const auto start = std::chrono::steady_clock::now() + (unstarted_ > 0 ? next_case_head_start : 0ms);
    analysis_.add([this, start, status, shared = std::make_shared<FinishedCase>(std::move(finished))] {
      std::this_thread::sleep_until(start);
      error_.guard([&] {
        const results::StoredCase stored = std::move(*shared).store(folder_, options_.cases.budgets);
        if (stored.record.status != status) progress_.over_budget(stored.record);
        progress_.stored(stored);
        if (analysis_.waiting() < cases_in_a_backlog) progress_.has_time_for(stored);
      });
    });
    return status;
  }

  results::Status run_rounds(CaseRunner& runner, const SelectedCase& selected, const os::InputMark* input) {
    FinishedCase first = runner.run(selected, folder_);
    results::Status worst = first.record.status;
    if (!first.measurement || worst == results::Status::interrupted) return store(std::move(first));

    const auto open = std::make_shared<OpenRounds>(*this, first.record);
    const auto add_counted = [&](std::size_t number, FinishedCase round) {
      ++open->users;
      counts_.add(selected, std::move(round), input, [this, open, number](FinishedCase counted) {
        add_round(open, number, std::move(counted));
      });
    };
    add_counted(0, std::move(first));
    std::size_t done = 1;
    error_.guard([&] {
      for (; done < *options_.rounds && should_go_on(); ++done) {
        if (input && !input->restore()) {
          open->shortfall.notices.push_back(input_is_spent("--repeat"));
          return;
        }
        FinishedCase round = runner.run(selected, folder_);
        if (round.record.status == results::Status::interrupted) return;
        worst = std::ranges::max(worst, round.record.status, {}, results::severity);
        add_counted(done, std::move(round));
      }
    });
    close(open, done);
    return worst;
  }

  void close(const std::shared_ptr<OpenRounds>& open, std::size_t done) {
    if (done < options_.rounds && !should_go_on()) {
      open->shortfall = {
          .status = results::Status::interrupted,
          .reason = fmt::format("caseprof stopped after {} of {} rounds", done, options_.rounds.value_or(1)),
          .notices = {notice(results::NoticeCause::stopped)}};
    }
    analysis_.add([this, open] { let_go(*open); });
  }

  void add_round(const std::shared_ptr<OpenRounds>& open, std::size_t number, FinishedCase round) {
    analysis_.add([this, open, number, shared = std::make_shared<FinishedCase>(std::move(round))] {
      error_.guard([&] { open->rounds.add(number, std::move(*shared)); });
      let_go(*open);
    });
  }

  void let_go(OpenRounds& open) {
    if (--open.users > 0 || open.rounds.empty()) return;
    error_.guard([&] {
      results::StoredCase stored =
          open.rounds.store(open.shortfall, options_.cases.choice, options_.cases.budgets);
      if (const auto number = open.rounds.failed_round())
        stored.folder = stored.folder / results::rounds_folder / std::to_string(*number);
      progress_.stored(stored);
    });
  }

  record::Workspace& workspace_;
  const RunOptions& options_;
  const results::ResultFolder& folder_;
  std::optional<results::ResultFolder> meanwhile_;  // for rounds
  const Progress& progress_;
  FirstError& error_;
  StartUpTally& start_up_;
  std::atomic<std::size_t> unstarted_;  // cases
  CountQueue counts_;
  os::WorkQueue analysis_;
};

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
