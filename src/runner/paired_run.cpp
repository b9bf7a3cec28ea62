#include "runner/paired_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "compare/observed_case.hpp"
#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "runner/name_filter.hpp"
#include "runner/paired_counts.hpp"
#include "runner/prerequisites.hpp"
#include "runner/rounds.hpp"
#include "runner/session/session_runner.hpp"
#include "text/quantity.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;
using results::Status;

// More would hardly narrow an interval.
constexpr std::size_t most_paired_rounds = 400;
constexpr std::chrono::nanoseconds usual_max_time = 20s;
// From then on, unless the user gave a limit, a verdict by the count is not tested by further rounds.
constexpr std::chrono::nanoseconds usual_patience = 3min;
// More get shorter rounds, fewer counts and no drawings.
constexpr std::size_t most_cases_at_leisure = 20;
// Of --total-time. The rest is for adding the rounds up, and for the report.
constexpr double running_share = 0.9;
// What Valgrind multiplies a test's CPU time by, at the least.
constexpr int least_slowdown = 15;

// With a package that is installed as editable, every revision would test the same code.
void require_own_sources(const Build& build, const std::vector<std::string>& sources) {
  const auto lies_in = [](const std::string& file, const std::filesystem::path& folder) {
    return file.starts_with((folder / "").string());
  };
  for (const std::string& file : sources) {
    if (build.working_tree.empty() || !lies_in(file, build.working_tree) || lies_in(file, build.directory) ||
        file.find("/lib/python3") != std::string::npos || file.find("/bin/") != std::string::npos)
      continue;
    throw os::Error(fmt::format(
        "the tests of every revision would import {}, from the working tree. Put the revision's own code "
        "first, as in "
        "`env -- PYTHONPATH=src pytest`, or install it in --build and name that environment's pytest.",
        file));
  }
}

}  // namespace

struct PairedRun::Side {
  Side(record::Workspace& workspace, CaseOptions case_options)
      : options(std::move(case_options)), runner(workspace, options), sessions(workspace, options) {}

  // Tells `work` which set-up failed, if one did.
  void within(const Prerequisites& needed, const results::ResultFolder& folder,
              const std::function<void(const SelectedCase*)>& work) {
    const SelectedCase* failed = nullptr;
    for (const SelectedCase* earlier : needed.before) {
      if (is_failure(runner.run_plainly(*earlier, folder)) && !earlier->listed.constraints.sets_up.empty())
        failed = earlier;
    }
    const auto clean_up = [&] {
      for (const SelectedCase* later : needed.after) runner.run_plainly(*later, folder);
    };
    try {
      work(failed);
    } catch (const std::exception&) {
      clean_up();
      throw;
    }
    clean_up();
  }

  CaseOptions options;
  CaseRunner runner;
  session::SessionRunner sessions;
  std::vector<SelectedCase> listed;  // also those that the filter leaves out
  Selection selection;
};

struct PairedRun::Contest {
  struct Entry {
    const SelectedCase* selected = nullptr;  // null if this build does not have the case
    std::optional<Prerequisites> prerequisites;
    std::optional<Rounds> rounds;
    compare::ObservedCase observed;
    std::optional<FinishedCase> from_session;  // for the round under way
  };

  bool has_passed() const {
    return std::ranges::all_of(sides, [](const Entry& entry) {
      return entry.rounds && entry.rounds->first().status == Status::passed;
    });
  }

  bool is_of_session() const {
    return std::ranges::any_of(sides, [](const Entry& entry) {
      return entry.selected != nullptr && entry.selected->suite->is_session();
    });
  }
  bool has_session_round() const {
    return std::ranges::any_of(sides, [](const Entry& entry) { return entry.from_session.has_value(); });
  }

  std::array<Entry, 2> sides;
  compare::Names names;
  std::size_t round_count = 0;
  std::chrono::nanoseconds time_used{};
};

PairedRun::PairedRun(const Builds& builds, const RunOptions& options, PairingOptions pairing)
    : pairing_(std::move(pairing)), workspace_(options.cases.choice.settings.frequency_hz) {
  if (!pairing_.max_time && !pairing_.total_time) {
    pairing_.max_time = usual_max_time;
    hurry_ns_ = os::now_ns() + usual_patience.count();
  }
  // A filter may match cases of one build only, and those are then added or removed.
  const auto passes_filter = name_filter(options.filter.value_or(""));
  std::array<std::vector<compare::Listed>, 2> listed;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    Side& side = *(sides_[index] = std::make_unique<Side>(workspace_, options.cases));
    side.options.budgets.clear();
    side.options.choice.is_record_only = true;
    side.options.directory = builds[index].directory;
    if (pairing_.total_time)
      side.options.deadline_ns =
          os::now_ns() + std::llround(running_share * static_cast<double>(pairing_.total_time->count()));
    side.selection = select_cases(
        {builds[index].command}, {.framework = options.framework, .splits_programs = options.splits_programs},
        {}, side.runner.lister(), Sessions::listed_first);
    require_own_sources(builds[index], side.selection.sources);
    for (SelectedCase& selected : side.selection.cases) {
      if (!builds[index].program.empty()) selected.program = builds[index].program;
    }
    side.listed = side.selection.cases;
    std::erase_if(side.selection.cases, [&](const SelectedCase& selected) {
      return !passes_filter(selected.id.name) ||
             (pairing_.is_wanted && !pairing_.is_wanted(selected.id.name));
    });
    if (options.filter) side.selection.is_complete = false;
    for (const SelectedCase& selected : side.selection.cases)
      listed[index].push_back({selected.id, selected.suite->is_plain_command()});
  }
  if (listed[0].empty() && listed[1].empty())
    throw os::Error(fmt::format("the filter '{}' matches no case. See them with `caseprof run --list`.",
                                options.filter.value_or("")));
  matches_ = compare::match_cases(listed[0], listed[1], builds[0].command.front(), builds[1].command.front());
  common_count_ = std::ranges::count_if(matches_, &compare::Match::is_common);
  for (const std::unique_ptr<Side>& side : sides_)
    side->options.pace = common_count_ > most_cases_at_leisure ? suites::Pace::terse : suites::Pace::brief;
  require_profilers(workspace_, options.cases);
  if (!options.counts_if_possible) require_counter(options.cases.choice);
}

PairedRun::~PairedRun() = default;

std::array<std::vector<results::Renewal>, 2> PairedRun::renewals() const {
  return {sides_[0]->selection.renewals(), sides_[1]->selection.renewals()};
}

const std::vector<std::string>& PairedRun::omissions() const { return sides_[1]->selection.omissions; }

bool PairedRun::execute(const Folders& folders, const OnProgress& on_progress) {
  Contests open;
  for (const compare::Match& match : matches_) {
    Contest& contest = *open.emplace_back(std::make_unique<Contest>());
    for (const auto& [side, index] : {std::pair(0, match.before), std::pair(1, match.after)}) {
      if (!index) continue;
      Contest::Entry& entry = contest.sides[side];
      entry.selected = &sides_[side]->selection.cases[*index];
      const std::vector<SelectedCase>& all = sides_[side]->listed;
      entry.prerequisites.emplace(*std::ranges::find(all, entry.selected->id, &SelectedCase::id), all);
    }
  }
  capture::Choice for_sums = sides_[0]->options.choice;
  for_sums.is_record_only = common_count_ > most_cases_at_leisure && for_sums.extra_formats.empty();
  const auto close = [&](std::unique_ptr<Contest>& contest, const Shortfall& shortfall) {
    const std::unique_ptr<Contest> closed = std::move(contest);
    for (Contest::Entry& entry : closed->sides) {
      if (entry.rounds && !entry.rounds->empty()) entry.rounds->store(shortfall, for_sums);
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
      on_progress(fmt::format("Round {}: {} undecided", round + 1, text::counted(std::ssize(open), "case")));
      std::ranges::shuffle(open, random);
      if (has_time_for(last_sessions_time_))
        run_sessions(open, folders, std::bernoulli_distribution()(random));
      for (std::unique_ptr<Contest>& contest : open) {
        if (interrupt.is_set()) break;
        if (round == 0 || (contest->is_of_session() ? contest->has_session_round()
                                                    : has_time_for(contest->time_used / round)))
          run_round(*contest, folders, std::bernoulli_distribution()(random));
        if (round > 0 && !interrupt.is_set() && (contest->round_count <= round || is_decided(*contest)))
          close(contest, {});
      }
      if (round == 0 && !interrupt.is_set()) {
        count(open, folders, on_progress);
        for (std::unique_ptr<Contest>& contest : open) {
          if (!interrupt.is_set() && is_decided(*contest)) close(contest, {});
        }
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

bool PairedRun::has_time_for(std::chrono::nanoseconds work) const {
  const auto& deadline_ns = sides_[0]->options.deadline_ns;
  return !deadline_ns || os::now_ns() + work.count() < *deadline_ns;
}

// One for each build, of all its cases that are undecided.
void PairedRun::run_sessions(const Contests& contests, const Folders& folders, bool new_goes_first) {
  const auto start = std::chrono::steady_clock::now();
  std::chrono::nanoseconds in_cases{};
  for (const std::size_t index : new_goes_first ? std::array{1, 0} : std::array{0, 1}) {
    Side& side = *sides_[index];
    const suites::Suite& suite = *side.selection.suites.front();
    std::map<results::CaseId, Contest*> wanted;
    for (const std::unique_ptr<Contest>& contest : contests) {
      if (const SelectedCase* selected = contest->sides[index].selected)
        wanted[selected->listed.id] = contest.get();
    }
    if (!suite.is_session() || wanted.empty()) continue;
    const auto choose = [&](const suites::SessionListing& listing) {
      std::vector<const SelectedCase*> chosen;
      chosen.reserve(listing.cases.size());
      for (const suites::Case& listed : listing.cases)
        chosen.push_back(wanted.contains(listed.id) ? wanted[listed.id]->sides[index].selected : nullptr);
      return chosen;
    };
    const auto take = [&](const SelectedCase& selected, FinishedCase finished) {
      Contest& contest = *wanted.at(selected.listed.id);
      const std::chrono::nanoseconds time(finished.record.wall_ns);
      contest.time_used += time;
      in_cases += time;
      contest.sides[index].from_session = std::move(finished);
    };
    const suites::Case shared = shared_case_of(suite);
    const auto ignore = [](const SelectedCase&) {};
    const results::CaseRecord whole =
        side.sessions.run({&suite, shared, shared.id}, folders[index], {choose, ignore, take, ignore}).record;
    for (const auto& [id, contest] : wanted) {
      Contest::Entry& entry = contest->sides[index];
      if (entry.from_session) continue;
      entry.from_session =
          side.runner.refuse(*entry.selected, folders[index],
                             whole.reason.empty() ? "its session did not come to it" : whole.reason,
                             whole.status == Status::interrupted ? whole.status : Status::failed);
    }
  }
  last_sessions_time_ = std::chrono::steady_clock::now() - start;
  for (const std::unique_ptr<Contest>& contest : contests) {
    if (contest->is_of_session())
      contest->time_used += std::max(last_sessions_time_ - in_cases, 0ns) / std::ssize(contests);
  }
}

// Nothing is analysed while a case runs, since that would be noise.
void PairedRun::run_round(Contest& contest, const Folders& folders, bool new_goes_first) {
  const auto start = std::chrono::steady_clock::now();
  std::array<std::optional<FinishedCase>, 2> finished;
  bool is_cut_off = false;
  for (const std::size_t side : new_goes_first ? std::array{1, 0} : std::array{0, 1}) {
    Contest::Entry& entry = contest.sides[side];
    if (entry.selected != nullptr && entry.selected->suite->is_session()) {
      finished[side] = std::exchange(entry.from_session, std::nullopt);
      is_cut_off =
          is_cut_off || !finished[side] || finished[side].value().record.status == Status::interrupted;
      continue;
    }
    is_cut_off = is_cut_off || !has_time_for(0ns);
    if (entry.selected == nullptr || is_cut_off) continue;
    if (entry.selected->suite->reads_input() && !input_.restore())
      throw os::Error(sentence_of(input_is_spent("compare")));
    CaseRunner& runner = sides_[side]->runner;
    sides_[side]->within(entry.prerequisites.value(), folders[side], [&](const SelectedCase* failed) {
      finished[side] = failed == nullptr
                           ? runner.run(*entry.selected, folders[side])
                           : runner.refuse(*entry.selected, folders[side],
                                           fmt::format("its set-up {} failed", failed->id.name));
    });
    is_cut_off = finished[side].value().record.status == Status::interrupted;
  }
  if (is_cut_off && (contest.round_count > 0 || os::interrupt_latch().is_set())) return;
  for (std::size_t side = 0; side < finished.size(); ++side) {
    Contest::Entry& entry = contest.sides[side];
    if (entry.selected == nullptr) continue;
    FinishedCase round = is_cut_off
                             ? sides_[side]->runner.refuse(*entry.selected, folders[side],
                                                           "--total-time was over", Status::interrupted)
                             : std::move(finished[side].value());
    if (!entry.rounds) entry.rounds.emplace(folders[side], folders[side], round.record);
    const results::StoredCase stored = entry.rounds->add(contest.round_count, std::move(round));
    entry.observed.add_round(stored.folder, stored, contest.names);
  }
  ++contest.round_count;
  contest.time_used += std::chrono::steady_clock::now() - start;
}

// The counts join each case's first round.
void PairedRun::count(const Contests& contests, const Folders& folders, const OnProgress& on_progress) {
  const CaseOptions& options = sides_[0]->options;
  const auto adds_allocations = [&options](const Contest& contest) {
    return std::ranges::any_of(contest.sides, [&options](const Contest::Entry& entry) {
      const results::CaseRecord& native = entry.rounds.value().first();
      return needs_counted_allocations(
          options.choice, *entry.selected, native,
          std::ranges::any_of(native.profiles, &results::ProfileSummary::timed_loop_only));
    });
  };
  std::vector<Contest*> wanted;
  for (const std::unique_ptr<Contest>& contest : contests) {
    if (contest->has_passed() && (has_counter(options.choice) || adds_allocations(*contest)) &&
        (!pairing_.may_be_counted || pairing_.may_be_counted(contest->sides[1].selected->id.name)))
      wanted.push_back(contest.get());
  }
  const auto counting_of = [&, now_ns = os::now_ns()](Contest& contest, std::size_t side) {
    const Contest::Entry& entry = contest.sides[side];
    const results::CaseRecord& native = entry.rounds.value().first();
    Counting counting(*entry.selected, sides_[side]->options, native);
    counting.adds_allocations = adds_allocations(contest);
    counting.timeout = std::max(pairing_.max_time.value_or(0ns), usual_max_time);
    // The rounds need their share too.
    if (options.deadline_ns) counting.deadline_ns = now_ns + (*options.deadline_ns - now_ns) / 3 * 2;
    if (native.benchmark.empty() &&
        least_slowdown * native.cpu_ns() / std::max<std::int64_t>(native.runs, 1) > counting.timeout.count())
      counting.obstacle = "under Valgrind it would take longer than --max-time";
    if (entry.selected->suite->reads_input()) counting.input = &input_;
    if (!entry.prerequisites.value().empty()) {
      counting.within_fixtures = [&, side](const std::function<void()>& work) {
        sides_[side]->within(entry.prerequisites.value(), folders[side],
                             [&work](const SelectedCase*) { work(); });
      };
    }
    return counting;
  };

  Counters counters(workspace_, options.choice.settings.counted);
  for (std::size_t done = 0; done < wanted.size() && !os::interrupt_latch().is_set();) {
    on_progress(
        fmt::format("Counting instructions: {} of {}", done, text::counted(std::ssize(wanted), "case")));
    std::vector<CountingPair> pairs;
    for (Contest* contest :
         std::span(wanted).subspan(done, std::min(counters.batch_size(), wanted.size() - done)))
      pairs.push_back({counting_of(*contest, 0), counting_of(*contest, 1)});
    count_pairs(counters, pairs, pairing_.threshold, common_count_ <= most_cases_at_leisure);
    for (CountingPair& pair : pairs) {
      Contest& contest = *wanted[done++];
      const std::string obstacle = pair[0].is_open() ? pair[1].obstacle : pair[0].obstacle;
      for (std::size_t side = 0; side < pair.size(); ++side) {
        pair[side].obstacle = obstacle;
        const results::StoredCase round = contest.sides[side].rounds.value().amend_first(
            [&](const std::filesystem::path& folder, results::CaseRecord& record) {
              std::move(pair[side]).store(folder, record);
            });
        contest.sides[side].observed = {};
        contest.sides[side].observed.add_round(round.folder, round, contest.names);
      }
    }
  }
}

bool PairedRun::is_decided(const Contest& contest) const {
  if (!contest.has_passed() || pairing_.needs_one_round || contest.round_count == most_paired_rounds)
    return true;
  const auto next_round = contest.time_used / contest.round_count;
  if (pairing_.max_time && contest.time_used + next_round > *pairing_.max_time) return true;
  const compare::Rules rules{.threshold = pairing_.threshold,
                             .case_count = common_count_,
                             .is_paired = true,
                             .is_hurried = hurry_ns_ && os::now_ns() > *hurry_ns_};
  return compare::is_settled_with_sections(contest.sides[0].observed, contest.sides[1].observed, rules,
                                           contest.names);
}

}  // namespace caseprof::runner
