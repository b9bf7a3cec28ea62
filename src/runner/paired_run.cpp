#include "runner/paired_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <random>

#include "compare/observed_case.hpp"
#include "os/interrupt.hpp"
#include "runner/name_filter.hpp"
#include "runner/rounds.hpp"

namespace caseprof::runner {
namespace {

// Each round is a folder, and more would hardly narrow an interval.
constexpr std::size_t most_paired_rounds = 400;

RunOptions for_many_rounds(RunOptions options) {
  options.cases.brief_benchmarks = true;
  options.cases.budgets.clear();
  return options;
}

void require_independent(const Selection& selection, const std::string& path) {
  for (const SelectedCase& selected : selection.cases) {
    const suites::Constraints& constraints = selected.listed.constraints;
    if (constraints.after.empty() && constraints.needs.empty() && !constraints.is_fixture()) continue;
    throw os::Error(
        fmt::format("cannot shuffle the cases of {}: {} has fixtures or depends on another test. Leave it "
                    "out with --filter, or "
                    "record each build with `caseprof run --repeat 10` and compare the folders.",
                    path, selected.id.name));
  }
}

}  // namespace

struct PairedRun::Contest {
  struct Entry {
    const SelectedCase* selected = nullptr;  // null if this build does not have the case
    std::optional<Rounds> rounds;
    compare::ObservedCase observed;
  };

  std::array<Entry, 2> sides;
  compare::Names names;
  std::size_t round_count = 0;
  std::chrono::nanoseconds time_used{};
};

PairedRun::PairedRun(const Commands& commands, RunOptions options, PairingOptions pairing)
    : options_(for_many_rounds(std::move(options))),
      pairing_(pairing),
      workspace_(options_.cases.choice.settings.frequency_hz),
      runner_(workspace_, options_.cases) {
  // A filter may match cases of one build only, and those are then added or removed.
  const auto is_chosen = name_filter(options_.filter.value_or(""));
  std::array<std::vector<compare::Listed>, 2> listed;
  for (std::size_t side = 0; side < commands.size(); ++side) {
    Selection& selection = selections_[side] =
        select_cases({commands[side]}, {options_.framework}, {}, runner_.unprofiled());
    std::erase_if(selection.cases,
                  [&](const SelectedCase& selected) { return !is_chosen(selected.id.name); });
    if (options_.filter) selection.is_complete = false;
    require_independent(selection, commands[side].front());
    for (const SelectedCase& selected : selection.cases)
      listed[side].push_back({selected.id, selected.suite->is_plain_command()});
  }
  if (listed[0].empty() && listed[1].empty())
    throw os::Error(fmt::format("the filter '{}' matches no case. See them with `caseprof run --list`.",
                                options_.filter.value_or("")));
  matches_ = compare::match_cases(listed[0], listed[1], commands[0].front(), commands[1].front());
  common_count_ = std::ranges::count_if(matches_, &compare::Match::is_common);
  require_profilers(workspace_, options_.cases);
}

std::array<results::Renewal, 2> PairedRun::renewals() const {
  std::array<results::Renewal, 2> sides;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (auto suites = selections_[side].renewals(); !suites.empty()) sides[side] = std::move(suites.front());
  }
  return sides;
}

bool PairedRun::execute(const Folders& folders, const OnRound& on_round) {
  std::vector<std::unique_ptr<Contest>> open;
  for (const compare::Match& match : matches_) {
    Contest& contest = *open.emplace_back(std::make_unique<Contest>());
    if (match.before) contest.sides[0].selected = &selections_[0].cases[*match.before];
    if (match.after) contest.sides[1].selected = &selections_[1].cases[*match.after];
  }
  const auto close = [&](std::unique_ptr<Contest>& contest, const Shortfall& shortfall) {
    const std::unique_ptr<Contest> closed = std::move(contest);
    for (Contest::Entry& entry : closed->sides) {
      if (entry.rounds && !entry.rounds->empty()) entry.rounds->store(shortfall, options_.cases.choice);
    }
  };
  const auto close_all = [&] {
    for (std::unique_ptr<Contest>& contest : open) {
      if (contest) close(contest, {.notices = {notice(results::NoticeCause::undecided)}});
    }
  };

  std::mt19937 random(std::random_device{}());
  const os::Latch& interrupt = os::interrupt_latch();
  try {
    for (std::size_t round = 0; !open.empty() && !interrupt.is_set(); ++round) {
      on_round(round, open.size());
      std::ranges::shuffle(open, random);
      for (std::unique_ptr<Contest>& contest : open) {
        if (interrupt.is_set()) break;
        run_round(*contest, folders, std::bernoulli_distribution()(random));
        if (is_decided(*contest)) close(contest, {});
      }
      std::erase(open, nullptr);
    }
  } catch (const std::exception&) {
    close_all();
    throw;
  }
  close_all();
  return open.empty();
}

// Nothing is analysed while a case runs, since that would be noise.
void PairedRun::run_round(Contest& contest, const Folders& folders, bool new_goes_first) {
  const auto start = std::chrono::steady_clock::now();
  std::array<std::optional<FinishedCase>, 2> finished;
  for (const std::size_t side : new_goes_first ? std::array{1, 0} : std::array{0, 1}) {
    const SelectedCase* selected = contest.sides[side].selected;
    if (selected == nullptr) continue;
    if (selected->suite->reads_input() && !input_.restore())
      throw os::Error(sentence_of(input_is_spent("compare")));
    if (finished[side].emplace(runner_.run(*selected, folders[side])).record.status ==
        results::Status::interrupted)
      return;
  }
  for (std::size_t side = 0; side < finished.size(); ++side) {
    if (!finished[side]) continue;
    Contest::Entry& entry = contest.sides[side];
    if (!entry.rounds) entry.rounds.emplace(folders[side], folders[side], finished[side]->record);
    const results::StoredCase round = entry.rounds->add(contest.round_count, std::move(*finished[side]));
    entry.observed.add_round(round.folder, round, contest.names);
  }
  ++contest.round_count;
  contest.time_used += std::chrono::steady_clock::now() - start;
}

bool PairedRun::is_decided(const Contest& contest) const {
  if (contest.round_count == 0) return false;
  const auto& [before, after] = contest.sides;
  const auto next_round = contest.time_used / contest.round_count;
  if (before.selected == nullptr || after.selected == nullptr || contest.round_count == most_paired_rounds ||
      contest.time_used + next_round > pairing_.max_time) {
    return true;
  }
  const compare::Rules rules{.threshold = pairing_.threshold, .case_count = common_count_, .is_paired = true};
  return compare::is_settled_with_sections(before.observed, after.observed, rules, contest.names);
}

}  // namespace caseprof::runner
