#include "runner/counting.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "analysis/own_code.hpp"
#include "capture/profile_files.hpp"
#include "compare/metric_change.hpp"
#include "counting/valgrind.hpp"
#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "os/machine.hpp"
#include "process/run_to_end.hpp"
#include "profilers/registry.hpp"
#include "record/probe/preload.hpp"
#include "runner/program_identity.hpp"
#include "wire/counting.hpp"

namespace caseprof::runner {
namespace {

using results::NoticeCause;

bool needs_to_be_alone(const Counting& counting) {
  const suites::Constraints& constraints = counting.selected->listed.constraints;
  return counting.within_fixtures || counting.input != nullptr || constraints.runs_alone ||
         !constraints.locks.empty() || constraints.processors > 1;
}

const profilers::ProfilerKind& counter_kind() {
  const auto& kinds = profilers::profiler_kinds();
  return *std::ranges::find_if(
      kinds, [](const profilers::ProfilerKind& kind) { return kind.traits.is_counted_apart; });
}

std::optional<std::int64_t> deadline_of(const Counting& counting) {
  if (counting.timeout.count() == 0) return counting.deadline_ns;
  const std::int64_t own_ns = os::now_ns() + counting.timeout.count();
  return std::min(own_ns, counting.deadline_ns.value_or(own_ns));
}

}  // namespace

bool has_counter(const capture::Choice& choice) {
  return std::ranges::count(choice.profilers, counter_kind().name) > 0;
}

bool needs_counted_allocations(const capture::Choice& choice, const SelectedCase& selected,
                               const results::CaseRecord& native, bool is_loop_marked) {
  if (!choice.settings.heap_exact) return false;
  const bool has_own_profiler = std::ranges::any_of(choice.profilers, [](const std::string& name) {
    return profilers::kind_of(name).make_exact != nullptr;
  });
  if (!has_own_profiler) return has_counter(choice);
  return selected.suite->is_benchmark() && !is_loop_marked && !native.facts.fixed_iterations;
}

void require_counter(const capture::Choice& choice) {
  if (!has_counter(choice)) return;
  counting::Valgrind::installed();
  record::counting_library();
}

Counting::Counting(const SelectedCase& chosen, const CaseOptions& case_options,
                   const results::CaseRecord& native)
    : selected(&chosen), options(&case_options), status(native.status) {
  if (native.facts.fixed_iterations) {
    counts.iterations = wire::iterations_of_author;
  } else if (options->counted_iterations && chosen.suite->is_benchmark()) {
    counts.iterations = options->counted_iterations(chosen.id);
  }
  if (!may_repeat(chosen.listed, case_options)) obstacle = "it may not be run again";
  if (!native.benchmark.empty() && !chosen.suite->is_benchmark())
    obstacle = "its benchmarks choose their iterations by the clock";
  if (status != results::Status::passed && status != results::Status::failed)
    obstacle = "it did not run to its end";
  if (chosen.suite->is_session()) obstacle = "Valgrind cannot tell the tests of a session apart";
}

std::vector<double> Counting::totals() const {
  std::vector<double> found;
  found.reserve(counts.totals.size());
  for (const std::vector<double>& each : counts.totals) found.push_back(each.front());
  return found;
}

void Counting::restart(std::int64_t iterations_of_each_thread) {
  first.reset();
  counts = {.iterations = iterations_of_each_thread};
}

void Counting::store(const std::filesystem::path& case_folder, results::CaseRecord& record) && {
  const capture::Choice choice = choice_for(*options, selected->id.name);
  results::ProfileSummary& summary =
      record.profiles.emplace_back(results::ProfileSummary{.profiler = std::string(counter_kind().name)});
  if (!first) {
    summary.notices.push_back(notice(NoticeCause::not_counted, {.detail = obstacle}));
    return;
  }
  profile::Profile profile = choice.fold_builtins ? analysis::without_builtins(std::move(first->profile))
                                                  : std::move(first->profile);
  for (std::size_t metric = 0; metric < profile.metrics().size(); ++metric) {
    profile::Meaning meaning = profile.metrics()[metric].meaning;
    meaning.is_exact =
        counts.totals.size() > 1 && std::ranges::all_of(counts.totals, [&](const std::vector<double>& each) {
          return each[metric] == first->totals[metric];
        });
    profile.describe(metric, std::move(meaning));
  }
  if (counts.totals.size() > 1 && !compare::is_steady(totals(), 0))
    summary.notices.push_back(notice(NoticeCause::count_varies));
  for (std::string& problem : first->naming_problems)
    summary.notices.push_back(notice(results::NoticeCode::unnamed, std::move(problem)));
  results::add_new_texts(profile.notes, sentences_of(summary.notices));
  if (record.code.empty())
    record.code =
        code_identity(first->executed_files,
                      scripts_in(wrapped(selected->suite->command_for(selected->listed, {}), *options)));
  counts.counter = counting::Valgrind::installed().counter_name();
  counts.iterations = std::max<std::int64_t>(counts.iterations, 0);
  summary.counts = std::move(counts);
  summary.timed_loop_only = selected->suite->is_benchmark();
  summary.own_runs = 1;
  capture::store_profile(case_folder, std::move(profile), record.id.name, choice, summary);
}

struct Counters::Worker {
  Worker(record::Workspace& workspace, counting::Extras extras) : counter(workspace.modules(), extras) {}

  void add_execution(Counting& counting, int generation) {
    const suites::Suite& suite = *counting.selected->suite;
    const suites::Case& listed = counting.selected->listed;
    const suites::RunCommand ask = [&](const os::Command& command, const std::filesystem::path& output) {
      return process::run_to_end(keeper, placed(command, *counting.options), output);
    };
    const suites::Attempt files{scratch.path() / "result", scratch.path() / "output", 1,
                                suites::Pace::counted, ask};
    const auto job = [&] {
      if (counting.input != nullptr && !counting.input->restore())
        throw os::Error("its standard input cannot be rewound. Redirect it from a file, or from /dev/null");
      std::filesystem::remove_all(files.result_file);
      return counting::Job{wrapped(suite.command_for(listed, files), *counting.options),
                           suite.reads_input() ? process::Input::inherited : process::Input::empty,
                           files.output_file, counting.counts.iterations, deadline_of(counting)};
    };
    const auto objection = [&](os::Exit exit) {
      const suites::Verdict verdict = suite.judge(listed, files, exit);
      if (verdict.status == counting.status) return std::string();
      return verdict.reason.empty() ? std::string(name_of(verdict.status))
                                    : verdict.reason.substr(0, verdict.reason.find('\n'));
    };
    counting::Count count =
        counter.count({job, objection, suite.counted_part(), generation, counting.adds_allocations});
    counting.counts.totals.push_back(count.totals);
    if (counting.counts.iterations == wire::iterations_by_size && suite.is_benchmark())
      counting.counts.iterations = count.planned_iterations;
    if (!counting.first) counting.first = std::move(count);
  }

  // False if it is to be tried again, alone.
  bool count(Counting& counting, int generation, bool is_alone) {
    try {
      if (os::interrupt_latch().is_set()) throw os::Interrupted();
      if (counting.deadline_ns && os::now_ns() >= *counting.deadline_ns)
        throw os::Error("--total-time left no time for it");
      const auto work = [&] { add_execution(counting, generation); };
      counting.within_fixtures ? counting.within_fixtures(work) : work();
    } catch (const counting::EndedOtherwise& error) {
      if (!is_alone) return false;
      counting.obstacle = error.what();
    } catch (const os::Interrupted&) {
      counting.obstacle = interruption().reason;
    } catch (const std::runtime_error& error) {
      counting.obstacle = error.what();
    }
    if (counting.obstacle.ends_with('.')) counting.obstacle.pop_back();
    return true;
  }

  counting::Counter counter;
  process::TemporaryFolder scratch;
  process::Keeper keeper;
};

Counters::Counters(record::Workspace& workspace, counting::Extras extras)
    : workspace_(workspace), extras_(extras), workers_(os::usable_cpu_count()) {}

Counters::~Counters() = default;

std::size_t Counters::batch_size() const { return 8 * workers_.size(); }

void Counters::count(std::span<Counting* const> cases, int generation) {
  std::vector<Counting*> together;
  std::vector<Counting*> alone;
  for (Counting* counting : cases) {
    if (counting->is_open()) (needs_to_be_alone(*counting) ? alone : together).push_back(counting);
  }
  const std::size_t busy = std::clamp<std::size_t>(together.size(), 1, workers_.size());
  for (std::unique_ptr<Worker>& worker : std::span(workers_).first(busy)) {
    if (!worker) worker = std::make_unique<Worker>(workspace_, extras_);
  }
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&](Worker* worker) {
    for (std::size_t index = next++; index < together.size(); index = next++) {
      if (worker->count(*together[index], generation, busy == 1)) together[index] = nullptr;
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t index = 1; index < busy; ++index)
    others.push_back(std::async(take_turns, workers_[index].get()));
  take_turns(workers_.front().get());
  for (std::future<void>& other : others) other.get();
  // Two cases may have used one file or port.
  std::ranges::remove_copy(together, std::back_inserter(alone), nullptr);
  for (Counting* counting : alone) workers_.front()->count(*counting, generation, true);
}

}  // namespace caseprof::runner
