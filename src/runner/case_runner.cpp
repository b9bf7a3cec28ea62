#include "runner/case_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "profilers/registry.hpp"
#include "runner/program_identity.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;
using results::NoticeCause;
using results::Status;

// A test that mostly waits would take for ever to use --min-time of CPU.
constexpr int max_wall_per_min_time = 5;

FinishedCase not_started(FinishedCase finished, suites::Verdict verdict) {
  finished.measurement.reset();
  finished.record.status = verdict.status;
  finished.record.reason = std::move(verdict.reason);
  os::write_file(finished.draft.path() / results::output_file, "");
  return finished;
}

results::Notices framework_notices(const std::vector<std::string>& warnings) {
  results::Notices notices;
  for (const std::string& warning : warnings)
    add_notice(notices, notice(results::NoticeCode::framework, warning));
  return notices;
}

bool is_long_enough(const os::Usage& usage, std::chrono::nanoseconds min_time) {
  return usage.wall >= min_time &&
         (usage.cpu() >= min_time || usage.wall / max_wall_per_min_time >= min_time);
}

}  // namespace

capture::Choice without_counting(capture::Choice choice) {
  std::erase_if(choice.profilers,
                [](const std::string& name) { return profilers::traits_of(name).is_counted_apart; });
  return choice;
}

capture::Choice choice_for(const CaseOptions& options, const std::string& case_name) {
  capture::Choice choice = options.choice;
  for (const compare::Budget& budget : options.budgets) {
    if (!budget.covers(case_name)) continue;
    if (std::ranges::count(choice.profilers, budget.profiler) == 0)
      choice.profilers.push_back(budget.profiler);
    if (const auto make_exact = profilers::kind_of(budget.profiler).make_exact) make_exact(choice.settings);
  }
  return choice;
}

void require_profilers(record::Workspace& workspace, const CaseOptions& options) {
  if (!options.wrapper.empty()) os::find_executable(options.wrapper.front());
  unwind::RuleCache rules;
  const Measurement trial(workspace, rules, without_counting(options.choice));
}

results::Notice input_is_spent(std::string_view option) {
  return notice(NoticeCause::input_spent, {.subject = std::string(option)});
}

os::Command placed(os::Command command, const CaseOptions& options) {
  if (command.directory.empty()) command.directory = options.directory;
  return command;
}

os::Command wrapped(os::Command command, const CaseOptions& options) {
  command = placed(std::move(command), options);
  const std::vector<std::string>& wrapper = options.wrapper;
  if (wrapper.empty() || command.arguments.empty()) return command;
  command.arguments.insert(command.arguments.begin(), wrapper.begin(), wrapper.end());
  // The wrapper's path was typed in caseprof's folder, not in the case's.
  if (!command.directory.empty() && wrapper.front().find('/') != std::string::npos)
    command.arguments.front() = std::filesystem::absolute(wrapper.front());
  return command;
}

void note_ending(const process::Ending& ending, results::CaseRecord& record) {
  if (ending.exit.signal != 0) {
    record.signal = ending.exit.signal;
  } else {
    record.exit_code = ending.exit.code;
  }
  if (ending.log_error != 0)
    record.notices.push_back(
        notice(NoticeCause::output_lost, {.detail = os::describe_errno(ending.log_error)}));
  if (ending.survivors > 0)
    record.notices.push_back(
        notice(NoticeCause::left_running, {.amount = static_cast<std::int64_t>(ending.survivors)}));
}

bool may_repeat(const suites::Case& listed, const CaseOptions& options) {
  return !listed.constraints.is_fixture() && !options.caller.verdict_file && !options.caller.pid_file;
}

results::CaseRecord record_for(const SelectedCase& chosen, const CaseOptions& options) {
  const suites::Case& listed = chosen.listed;
  return {.id = chosen.id,
          .framework = std::string(chosen.suite->framework()),
          .program = chosen.program,
          .rerun = os::shell_line(listed.rerun ? placed(*listed.rerun, options)
                                               : wrapped(chosen.suite->rerun_command(listed), options)),
          .notices = framework_notices(chosen.listed.warnings),
          .facts = {.is_named_after_file = chosen.suite->is_plain_command()}};
}

FinishedCase CaseRunner::begin(const SelectedCase& chosen, const results::ResultFolder& folder) const {
  return {folder.draft(), record_for(chosen, options_)};
}

FinishedCase CaseRunner::refuse(const SelectedCase& chosen, const results::ResultFolder& folder,
                                const std::string& why, Status status) const {
  return not_started(begin(chosen, folder), {status, "not run: " + why});
}

// The verdict, the times and the output are those of the first pass.
FinishedCase CaseRunner::run(const SelectedCase& chosen, const results::ResultFolder& folder) {
  const capture::Choice whole = without_counting(choice_for(options_, chosen.id.name));
  const std::vector<std::string>& profilers = whole.profilers;
  if (!options_.separate_passes || profilers.size() < 2) return run_pass(chosen, folder, whole);
  if (chosen.suite->is_plain_command() || !may_repeat(chosen.listed, options_)) {
    FinishedCase finished = run_pass(chosen, folder, whole);
    finished.record.notices.push_back(notice(NoticeCause::unsafe_to_repeat));
    return finished;
  }
  const auto run_with = [&](const std::string& profiler) {
    capture::Choice choice = whole;
    choice.profilers = {profiler};
    return run_pass(chosen, folder, choice);
  };
  FinishedCase finished = run_with(profilers.front());
  results::CaseRecord& record = finished.record;
  if (!finished.measurement || record.status == Status::skipped) return finished;
  for (const std::string& profiler : std::span(profilers).subspan(1)) {
    if (record.status == Status::timeout || record.status == Status::interrupted) {
      record.notices.push_back(notice(NoticeCause::pass_not_run, {.subject = profiler}));
      continue;
    }
    const results::CaseRecord& pass = finished.later_passes.emplace_back(run_with(profiler)).record;
    if (pass.status == record.status) continue;
    const std::string ending =
        fmt::format("{}{}{}", results::name_of(pass.status), pass.reason.empty() ? "" : ", ", pass.reason);
    record.notices.push_back(notice(NoticeCause::pass_differs, {.subject = profiler, .detail = ending}));
    if (pass.status == Status::interrupted && record.status == Status::passed)
      std::tie(record.status, record.reason) = std::tie(pass.status, pass.reason);
  }
  return finished;
}

Status CaseRunner::run_plainly(const SelectedCase& chosen, const results::ResultFolder& folder) {
  return run_pass(chosen, folder, {.profilers = {}}).record.status;
}

FinishedCase CaseRunner::run_pass(const SelectedCase& chosen, const results::ResultFolder& folder,
                                  const capture::Choice& choice) {
  const suites::Suite& suite = *chosen.suite;
  const suites::Case& selected = chosen.listed;
  if (selected.skip_reason)
    return not_started(begin(chosen, folder), {Status::skipped, *selected.skip_reason});
  try {
    if (const auto obstacle = suite.find_obstacle(selected, unprofiled()))
      return refuse(chosen, folder, *obstacle);
  } catch (const os::Interrupted&) {
    return not_started(begin(chosen, folder), interruption());
  }

  FinishedCase finished = begin(chosen, folder);
  results::CaseRecord& record = finished.record;
  const auto output_file = finished.draft.path() / results::output_file;
  auto timeout = std::optional(
      selected.constraints.timeout.value_or(options_.timeout.value_or(selected.constraints.default_timeout)));
  if (timeout == 0ns) timeout.reset();
  std::optional<os::InputMark> input;
  if (suite.reads_input() && options_.min_time > 0ns) input.emplace();
  const Subject subject{suite, selected, choice, {folder, finished.draft.path()}, input, timeout};
  finished.measurement = new_measurement(subject);
  Outcome first = attempt(subject, *finished.measurement, output_file, 1, timeout);
  if (first.verdict.wants_another_attempt) {
    finished.measurement = new_measurement(subject);
    first = attempt(subject, *finished.measurement, output_file, 1, timeout);
  }
  if (auto obstacle = finished.measurement->spoiled(first.verdict.benchmark);
      obstacle && first.verdict.status == Status::passed) {
    finished.measurement = new_measurement(subject, std::move(obstacle));
    first = attempt(subject, *finished.measurement, output_file, 1, timeout);
  }
  auto& [ending, start_failure, verdict] = first;
  if (start_failure) return not_started(std::move(finished), std::move(verdict));
  record.status = verdict.status;
  record.reason = std::move(verdict.reason);
  record.benchmark = std::move(verdict.benchmark);
  if (suite.counted_part() == suites::CountedPart::process)
    record.code = scripts_in(wrapped(suite.command_for(selected, {}), options_));
  if (verdict.own_time) finished.own_time = std::chrono::round<std::chrono::nanoseconds>(*verdict.own_time);
  record.facts = verdict.facts;
  record.facts.is_named_after_file = suite.is_plain_command();
  add_notices(record.notices, framework_notices(verdict.warnings));
  note_ending(ending, record);
  options_.caller.apply_verdict(record);
  if (record.status == Status::passed && may_repeat(selected, options_) &&
      !is_long_enough(ending.usage, options_.min_time))
    repeat_until_min_time(subject, finished);
  finished.measurement->stop();
  return finished;
}

std::unique_ptr<Measurement> CaseRunner::new_measurement(const Subject& subject,
                                                         std::optional<std::string> loop_obstacle) {
  auto measurement = std::make_unique<Measurement>(workspace_, rules_, subject.choice);
  measurement->serve_sections(options_.sections, subject.place);
  if (const suites::LoopSymbols* symbols = subject.suite.loop_symbols())
    measurement->narrow_to_timed_loop(*symbols, subject.suite.loop_threads(subject.selected),
                                      std::move(loop_obstacle));
  return measurement;
}

// The verdict and the output stay those of the first, plain run: a test need not be repeatable.
void CaseRunner::repeat_until_min_time(const Subject& subject, FinishedCase& finished) {
  results::Notices& notices = finished.record.notices;
  if (subject.suite.repeats_in_process()) {
    const auto failure = try_repeating(subject, finished, true);
    if (!failure) return;
    notices.push_back(notice(NoticeCause::fails_in_one_process, {.detail = *failure}));
  }
  if (const auto failure = try_repeating(subject, finished, false))
    notices.push_back(notice(NoticeCause::fails_again, {.detail = *failure}));
}

// Replaces the measurement with one that is long enough, or returns why a repetition did not pass.
std::optional<std::string> CaseRunner::try_repeating(const Subject& subject, FinishedCase& finished,
                                                     bool in_process) {
  auto repeated = new_measurement(subject);
  // A test may wait for ever the second time, for something that happens once per process.
  const auto patience = std::max<std::chrono::nanoseconds>(20 * options_.min_time, 5s);
  // Overestimated, as it includes start-up, so the repetitions approach the time from below.
  auto wall_per_run = finished.measurement->usage().wall;
  auto cpu_per_run = finished.measurement->usage().cpu();
  const os::Usage& so_far = repeated->usage();
  bool shares_process = false;
  while (!is_long_enough(so_far, options_.min_time)) {
    if (subject.input && !subject.input->restore()) {
      finished.record.notices.push_back(input_is_spent("--min-time"));
      return std::nullopt;
    }
    const auto budget = std::min(max_wall_per_min_time * options_.min_time - so_far.wall,
                                 subject.timeout.value_or(patience) / 2);
    const std::int64_t needed = std::max((options_.min_time - so_far.wall) / std::max(wall_per_run, 1ns),
                                         (options_.min_time - so_far.cpu()) / std::max(cpu_per_run, 1ns));
    const std::int64_t repetitions =
        in_process ? std::min(needed, budget / std::max(wall_per_run, 1ns)) + 1 : 1;
    const Outcome outcome = attempt(subject, *repeated, scratch_.path() / "repetition.log", repetitions,
                                    std::min(patience, subject.timeout.value_or(patience)));
    if (outcome.verdict.status == Status::interrupted) return std::nullopt;
    if (outcome.verdict.status != Status::passed) return outcome.verdict.reason;
    shares_process = shares_process || repetitions > 1;
    wall_per_run = outcome.ending.usage.wall / repetitions;
    cpu_per_run = outcome.ending.usage.cpu() / repetitions;
  }
  finished.measurement = std::move(repeated);
  finished.record.facts.runs_share_process = shares_process;
  return std::nullopt;
}

Outcome CaseRunner::attempt(const Subject& subject, Measurement& measurement,
                            const std::filesystem::path& output_file, std::int64_t repetitions,
                            std::optional<std::chrono::nanoseconds> timeout) {
  const suites::Attempt files{
      scratch_.path() / "result",        output_file, repetitions, options_.pace, unprofiled(),
      subject.choice.settings.heap_exact};
  std::filesystem::remove_all(files.result_file);
  const auto time_left = std::chrono::nanoseconds(options_.deadline_ns.value_or(0) - os::now_ns());
  // What a fixture leaves behind must be cleaned up, however late it is.
  const bool may_be_cut_off = options_.deadline_ns && subject.selected.constraints.cleans_up.empty() &&
                              (!timeout || time_left < *timeout);
  if (may_be_cut_off) timeout = time_left;
  const process::Input input =
      subject.suite.reads_input() ? process::Input::inherited : process::Input::empty;
  Outcome outcome = launcher_.run(wrapped(subject.suite.command_for(subject.selected, files), options_),
                                  input, {output_file}, measurement.recording(), timeout,
                                  options_.caller.pid_file, subject.selected.constraints.later_timeout);
  if (may_be_cut_off && outcome.verdict.status == Status::timeout)
    outcome.verdict = {Status::interrupted, "cut off by --total-time"};
  measurement.add(outcome.ending.usage, repetitions);
  if (outcome.start_failure && subject.suite.is_one_program()) throw os::Error(*outcome.start_failure);
  if (!outcome.start_failure && outcome.ending.cause == process::EndedBy::itself) {
    try {
      outcome.verdict = subject.suite.judge(subject.selected, files, outcome.ending.exit);
    } catch (const os::Interrupted&) {
      outcome.verdict = interruption();
    }
    measurement.add_report(outcome.verdict);
    // A framework that could not write its report looks like one that did not run the case.
    const bool is_doubtful = outcome.verdict.status == Status::failed || !outcome.verdict.warnings.empty();
    if (is_doubtful && !subject.suite.is_plain_command()) scratch_.require_space();
  }
  return outcome;
}

Lister CaseRunner::lister() {
  const auto build = [this](const os::Command& command, const std::filesystem::path& output_file) {
    record::Recording nothing(workspace_, rules_);
    return launcher_.run_listing(placed(command, options_), output_file, nothing, std::nullopt);
  };
  return {unprofiled(), build, options_.directory};
}

suites::RunCommand CaseRunner::unprofiled() {
  return [this](const os::Command& command, const std::filesystem::path& output_file) {
    record::Recording nothing(workspace_, rules_);
    return launcher_.run_listing(placed(command, options_), output_file, nothing, options_.timeout);
  };
}

}  // namespace caseprof::runner
