#include "runner/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <thread>

#include "os/interrupt.hpp"
#include "results/kept_folders.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;

// Enough to keep cases running while the first one's analysis waits for debug information.
constexpr std::size_t max_cases_awaiting_analysis = 128;
constexpr std::size_t cases_in_a_backlog = 16;

// Starting a case passes between three processes, and one that is woken behind the analysis of the last case
// waits for it, even beside an idle CPU.
constexpr auto next_case_head_start = 3ms;

}  // namespace

Jobs::Jobs(record::Workspace& workspace, const RunOptions& options, const results::ResultFolder& folder,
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

bool Jobs::should_go_on() const { return !error_.happened() && !os::interrupt_latch().is_set(); }

results::Status Jobs::run(CaseRunner& runner, const SelectedCase& selected, const Scheduler::Turn& turn) {
  --unstarted_;
  progress_.started(selected.id);
  if (turn.failed_set_up) {
    return store(runner.refuse(selected, folder_, fmt::format("its set-up {} failed", *turn.failed_set_up)));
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

results::Status Jobs::run_session(session::FoundCases& found) {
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

results::Status Jobs::run_shared(CaseRunner& alone, const SelectedCase& shared,
                                 const std::vector<const SelectedCase*>& cases) {
  progress_.found({shared.id});
  return run_many(shared, [&](session::SessionRunner& runner, session::Plan plan) {
    plan.run_alone = [&](const SelectedCase& selected) { return alone.run(selected, folder_); };
    return runner.share(shared, cases, folder_, plan);
  });
}

results::Status Jobs::run_many(const SelectedCase& shared, const RunRound& run_round) {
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

results::Status Jobs::store(FinishedCase finished) {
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

results::Status Jobs::run_rounds(CaseRunner& runner, const SelectedCase& selected,
                                 const os::InputMark* input) {
  FinishedCase first = runner.run(selected, folder_);
  results::Status worst = first.record.status;
  if (!first.measurement || worst == results::Status::interrupted) return store(std::move(first));

  const auto open = std::make_shared<OpenRounds>(*this, first.record);
  const auto add_counted = [&](std::size_t number, FinishedCase round) {
    ++open->users;
    counts_.add(selected, std::move(round), input,
                [this, open, number](FinishedCase counted) { add_round(open, number, std::move(counted)); });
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

void Jobs::close(const std::shared_ptr<OpenRounds>& open, std::size_t done) {
  if (done < options_.rounds && !should_go_on()) {
    open->shortfall = {
        .status = results::Status::interrupted,
        .reason = fmt::format("caseprof stopped after {} of {} rounds", done, options_.rounds.value_or(1)),
        .notices = {notice(results::NoticeCause::stopped)}};
  }
  analysis_.add([this, open] { let_go(*open); });
}

void Jobs::add_round(const std::shared_ptr<OpenRounds>& open, std::size_t number, FinishedCase round) {
  analysis_.add([this, open, number, shared = std::make_shared<FinishedCase>(std::move(round))] {
    error_.guard([&] { open->rounds.add(number, std::move(*shared)); });
    let_go(*open);
  });
}

void Jobs::let_go(OpenRounds& open) {
  if (--open.users > 0 || open.rounds.empty()) return;
  error_.guard([&] {
    results::StoredCase stored =
        open.rounds.store(open.shortfall, options_.cases.choice, options_.cases.budgets);
    if (const auto number = open.rounds.failed_round())
      stored.folder = stored.folder / results::rounds_folder / std::to_string(*number);
    progress_.stored(stored);
  });
}

}  // namespace caseprof::runner
