#include "runner/session/reported_session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "record/probe/preload.hpp"
#include "record/reminders.hpp"
#include "runner/program_identity.hpp"
#include "suites/framework.hpp"
#include "text/quantity.hpp"

namespace caseprof::runner::session {

using namespace std::chrono_literals;
using results::Status;
using Reading = suites::RunReader::Reading;

constexpr suites::RunReader::Owner shared_work = suites::RunReader::shared;

ReportedSession::ReportedSession(record::Workspace& workspace, unwind::RuleCache& rules,
                                 const CaseOptions& options, const SelectedCase& shared,
                                 const results::ResultFolder& folder, const Plan& plan)
    : options_(options),
      folder_(folder),
      plan_(plan),
      suite_(*shared.suite),
      recording_(workspace, rules),
      probes_(recording_.source<record::Probes>()),
      owners_(recording_.lineage()),
      shared_(shared, options.choice, Reach::lane),
      naming_(recording_, [this](OpenCase& ended) { plan_.finished(ended.selected(), name(ended)); }),
      sections_(recording_, options.sections, [this](pid_t) {
        return sections::EnclosingCase{folder_, open_case(execution_->presumed).draft(folder_)};
      }) {
  shared_.extras.facts.is_shared_work = true;
  probes_.preload();
  probes_.add(*this, {wire::EventKind::report_text, wire::EventKind::cut});
  recording_.source<record::Reminders>().add([this] {
    if (!is_cutting_) naming_.advance();
  });
}

ReportedSession::Rest ReportedSession::execute(Launcher& launcher,
                                               const std::vector<const SelectedCase*>& cases) {
  const suites::Attempt files{.result_file = scratch_.path() / "report",
                              .tells_all_iterations = options_.choice.settings.heap_exact};
  std::map<const suites::Case*, const SelectedCase*> left;
  std::vector<const suites::Case*> listed;
  for (const SelectedCase* each : cases) left.emplace(listed.emplace_back(&each->listed), each);
  suites::SharedRun run = suite_.share_process(std::move(listed), files);
  if (run.cases.empty()) return {.unbegun = cases};

  const Log log{files.result_file.string() + wire::report_log_suffix, /*is_measured=*/true};
  Execution& execution = execution_.emplace(Execution{.reader = run.reader, .log = CutLog(log.file)});
  for (const suites::Case* each : run.cases) execution.cases.push_back(left.at(each));
  const auto may_lag = [](const std::string& profiler) { return profilers::traits_of(profiler).may_lag; };
  const bool goes_on = !suite_.is_benchmark() && std::ranges::all_of(shared_.choice().profilers, may_lag);
  os::Command command = wrapped(std::move(run.command), options_);
  command.environment[wire::report_variable] = fmt::format(
      "{}{}{}", static_cast<char>(run.route),
      static_cast<char>(goes_on ? wire::CutPace::goes_on : wire::CutPace::waits), files.result_file.string());
  record::add_preload(command, record::cutter_library());

  execution.stretch = new_stretch();
  if (const auto failures = execution.stretch->capture().failures(); !failures.empty())
    throw os::Error(failures.front());
  begin_stretch(os::now_ns());
  const suites::LaterTimeout overdue{[&execution](const auto&) { return execution.watchdog.is_time_over(); },
                                     1ns};
  const Outcome outcome =
      launcher.run(std::move(command), process::Input::empty, log, recording_, {}, {}, overdue);
  if (outcome.start_failure) throw os::Error(*outcome.start_failure);
  end_execution(outcome);

  std::size_t unreported = execution.reader->most_unreported();
  for (Owner index = 0; index < execution.cases.size(); ++index) {
    if (!execution.ended.contains(index)) {
      if (unreported == 0) continue;
      --unreported;
      execution.rest.doubtful.push_back(execution.cases[index]);
    }
    left.erase(&execution.cases[index]->listed);
  }
  std::ranges::copy_if(cases, std::back_inserter(execution.rest.unbegun),
                       [&left](const SelectedCase* each) { return left.contains(&each->listed); });
  return std::move(execution.rest);
}

// A launcher may start several programs, and their clocks have nothing in common.
bool ReportedSession::is_cutter(const record::ProbedProcess& process) {
  if (execution_->process == 0) execution_->process = process.pid();
  return execution_->process == process.pid();
}

void ReportedSession::on_event(record::ProbedProcess& process, wire::EventKind kind,
                               record::Payload payload) {
  if (!is_cutter(process)) return;
  if (kind == wire::EventKind::cut) return cut(Cut(payload), /*is_waiting=*/false);
  execution_->report.append(reinterpret_cast<const char*>(payload.rest().data()), payload.rest().size());
}

std::optional<std::string> ReportedSession::on_request(record::ProbedProcess& process,
                                                       record::ProbeRequest request) {
  if (request.kind != wire::RequestKind::cut) return std::nullopt;
  probes_.catch_up(process);
  if (is_cutter(process)) cut(Cut(request.payload), /*is_waiting=*/true);
  return word("heard");
}

void ReportedSession::cut(wire::Cut cut, bool is_waiting) {
  Execution& execution = *execution_;
  // The wait at an edge belongs to neither side. One within a stretch is sampled, and so is a part of it.
  if (std::exchange(execution.follows_edge, false)) {
    execution.started_ns = std::max(execution.started_ns, cut.resumed_ns);
    execution.waiting_cpu_ns = cut.waiting_cpu_ns;
  }
  cut.waiting_cpu_ns = execution.waiting_cpu_ns;
  const Reading reading =
      execution.reader->read(std::exchange(execution.report, {}), execution.log.read_to(cut.output_bytes));
  if (reading.may_begin_unreported_case && !execution.overdue) execution.watchdog.allow(time_limit());
  if (!reading.stretch_of) return end_cases(reading);

  std::vector<pid_t> children;
  if (cut.has_children != 0) children = record::processes_of({execution.process});
  std::erase(children, execution.process);
  const Spent spent(cut, children);
  execution.stretch->end_at(cut.time_ns);
  is_cutting_ = true;
  recording_.pump_to(is_waiting ? os::now_ns() : cut.time_ns);
  // Before this one ends, so that the sources which both use need not stop.
  std::unique_ptr<Stretch> next = new_stretch();
  end_stretch(reading, cut.time_ns, spent);
  end_cases(reading);
  count_time_of(*reading.stretch_of);
  execution.stretch = std::move(next);
  execution.spent = spent;
  execution.follows_edge = true;
  begin_stretch(cut.time_ns);
  execution.stretch->start_at(is_waiting ? os::now_ns() : cut.time_ns + 1);
  is_cutting_ = false;
}

std::unique_ptr<Stretch> ReportedSession::new_stretch() {
  const Stretch::Place place{.process = execution_->process, .reach = shared_.reach()};
  return std::make_unique<Stretch>(recording_, owners_, place, shared_.choice(),
                                   execution_->stretch ? record::Window::never : 0);
}

// A case may come in many stretches, each within the limit.
void ReportedSession::count_time_of(Owner owner) {
  Execution& execution = *execution_;
  const auto limit = time_limit();
  if (!limit || execution.overdue || !execution.open.contains(owner)) return;
  if ((open_case(owner).time_used += execution.watchdog.time_used()) >= *limit) execution.overdue = owner;
}

void ReportedSession::begin_stretch(std::int64_t time_ns) {
  Execution& execution = *execution_;
  execution.presumed = execution.reader->running();
  execution.started_ns = time_ns;
  execution.waiting_cpu_ns = 0;
  const SelectedCase& selected = open_case(execution.presumed).selected();
  const bool is_case = execution.presumed != shared_work;
  // Start-up has one too, for the breakpoints to be set by.
  if (const suites::LoopSymbols* symbols = suite_.loop_symbols();
      symbols != nullptr && !options_.choice.whole_case) {
    execution.timed_loop =
        std::make_unique<TimedPart>(recording_, shared_.choice(), *symbols,
                                    is_case ? suite_.loop_threads(selected.listed) : 1, std::nullopt);
  }
  if (is_case && announced_.insert(&selected).second) plan_.started(selected);
  auto limit = time_limit();
  // Set-up for many tests may take longer than any one of them.
  if (limit)
    limit = is_case ? *limit - open_case(execution.presumed).time_used
                    : std::max<std::chrono::nanoseconds>(*limit, 1min);
  execution.watchdog.allow(execution.overdue ? 0ns : limit);
}

std::optional<std::chrono::nanoseconds> ReportedSession::time_limit() const {
  const suites::Constraints& constraints = execution_->cases.front()->listed.constraints;
  const auto limit = constraints.timeout.value_or(options_.timeout.value_or(constraints.default_timeout));
  return limit > 0ns ? std::optional(limit) : std::nullopt;
}

suites::Verdict ReportedSession::timeout_of(Owner owner) const {
  return {Status::timeout,
          owner == shared_work
              ? "what its tests share was still running after --timeout, and after a minute"
              : "still running after " + text::format_time(time_limit().value_or(0ns).count())};
}

OpenCase& ReportedSession::open_case(Owner owner) {
  if (owner == shared_work) return shared_;
  std::unique_ptr<OpenCase>& open = execution_->open[owner];
  if (!open) open = std::make_unique<OpenCase>(*execution_->cases[owner], options_.choice, Reach::lane);
  return *open;
}

void ReportedSession::end_stretch(const Reading& reading, std::int64_t time_ns,
                                  const std::optional<Spent>& spent) {
  Execution& execution = *execution_;
  const Owner owner = reading.stretch_of.value_or(shared_work);
  // Sections have gone into the folder of the wrong case.
  if (owner != execution.presumed && execution.presumed != shared_work &&
      open_case(execution.presumed).has_draft()) {
    sections_.leave_case(open_case(execution.presumed).draft(folder_));
    execution.open.erase(execution.presumed);
    execution.spoiled.insert(owner);
  }
  profilers::Charge charge = spent ? spent->since(execution.spent, shared_.reach()) : profilers::Charge{};
  charge.wall_ns = std::max<std::int64_t>(time_ns - execution.started_ns, 0);
  OpenCase& open = open_case(owner);
  StretchSum& sum = open.sum_for(Activity::test);
  sum.add(std::move(execution.stretch), charge);

  std::unique_ptr<TimedPart> timed_loop = std::move(execution.timed_loop);
  if (!timed_loop || owner == shared_work) return;
  const suites::Verdict verdict = (reading.ended.empty() ? std::nullopt : reading.ended.front().second)
                                      .value_or(suites::Verdict{Status::failed});
  if (verdict.wants_another_attempt || timed_loop->spoiled(verdict.benchmark))
    execution.spoiled.insert(owner);
  timed_loop->add_report(verdict);
  const auto obstacle = timed_loop->stop_and_replace(sum.sum->capture(), charge);
  if (obstacle && verdict.status == Status::passed)
    open.extras.notices.push_back(notice(results::NoticeCause::loop_not_marked, {.detail = *obstacle}));
  open.timed_loop = std::move(timed_loop);
}

void ReportedSession::end_cases(const Reading& reading) {
  if (reading.shared_failure) shared_.judge(Status::failed, *reading.shared_failure);
  for (const auto& [index, verdict] : reading.ended) end_case(index, verdict);
}

void ReportedSession::end_case(Owner index, std::optional<suites::Verdict> verdict) {
  Execution& execution = *execution_;
  if (index == execution.overdue) verdict = timeout_of(index);
  // There will be no second run.
  if (!verdict && os::interrupt_latch().is_set()) verdict = interruption();
  if (open_case(index).has_draft()) sections_.leave_case(open_case(index).draft(folder_));
  std::unique_ptr<OpenCase> open = std::move(execution.open.extract(index).mapped());
  execution.ended.insert(index);
  execution.rest.has_begun_any = true;
  open->output = execution.reader->take_output(index);
  if (!verdict || execution.spoiled.contains(index) || !open->sum_for(Activity::test).sum) {
    shared_.output += open->output;
    return execution.rest.doubtful.push_back(&open->selected());
  }
  execution.statuses.push_back(verdict->status);
  open->judge(verdict->status, verdict->reason);
  open->extras.benchmark = verdict->benchmark;
  open->extras.facts = verdict->facts;
  naming_.add(std::move(open));
}

void ReportedSession::end_execution(const Outcome& outcome) {
  Execution& execution = *execution_;
  const process::Ending& ending = outcome.ending;
  const Reading reading = execution.reader->finish(execution.report, execution.log.read_rest());
  const std::int64_t end_ns = os::now_ns();
  execution.stretch->end_at(end_ns);
  end_stretch(reading, end_ns, ending.usage.cpu() > 0ns ? std::optional(Spent(ending.usage)) : std::nullopt);
  end_cases(reading);

  const Owner running = execution.reader->running();
  suites::Verdict verdict =
      ending.cause == process::EndedBy::itself ? suites::verdict_of(ending.exit) : outcome.verdict;
  if (verdict.status == Status::timeout) verdict = timeout_of(running);
  const bool was_stopped_for_case = verdict.status == Status::timeout && execution.overdue;
  // After an orderly exit, or once the library has stood down, the report may only have fallen silent.
  const auto is_of_cutter = [&execution](const record::StandDown& each) {
    return each.pid == execution.process;
  };
  const bool was_cut_short = ending.cause != process::EndedBy::itself ||
                             (ending.exit.signal != 0 && execution.reader->are_signals_crashes());
  const bool is_blamed = running != shared_work && was_cut_short && execution.reader->is_sure_of_running() &&
                         (!was_stopped_for_case || running == execution.overdue) &&
                         std::ranges::none_of(probes_.stand_downs(), is_of_cutter);
  if (is_blamed) note_ending({ending.exit}, open_case(running).extras);
  if (running != shared_work) end_case(running, is_blamed ? std::optional(verdict) : std::nullopt);

  shared_.output += execution.reader->take_output(shared_work);
  shared_.extras.peak_memory_bytes =
      std::max(shared_.extras.peak_memory_bytes, ending.usage.peak_memory_bytes);
  process::Ending own = ending;
  if (is_blamed || was_stopped_for_case) own.exit = {};
  note_ending(own, shared_.extras);
  const bool is_explained = is_blamed || was_stopped_for_case ||
                            (verdict.status == Status::failed &&
                             execution.reader->accounts_for(ending.exit.code, execution.statuses));
  if (verdict.status == Status::interrupted) {
    shared_.judge(verdict.status, verdict.reason);
  } else if (verdict.status != Status::passed && !is_explained) {
    execution.rest.unexplained_end = std::move(verdict);
  }
  execution.open.clear();
}

FinishedCase ReportedSession::name(OpenCase& ended) {
  ended.extras.code = code_identity(recording_.tree().object_files(), "");
  FinishedCase finished = ended.name(folder_, options_);
  const auto covers = [&ended](const compare::Budget& budget) {
    return budget.covers(ended.selected().id.name);
  };
  if (std::ranges::any_of(options_.budgets, covers))
    finished.part.value().program = recording_.tree().program();
  return finished;
}

std::optional<FinishedCase> ReportedSession::name_shared_case() {
  if (!execution_) return std::nullopt;
  for (const std::string& problem : sections_.problems())
    shared_.extras.notices.push_back(notice(results::NoticeCode::not_recorded, problem));
  return name(shared_);
}

}  // namespace caseprof::runner::session
