#include "runner/session/session_runner.hpp"

#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "os/proc.hpp"
#include "os/process_state.hpp"
#include "runner/session/reported_session.hpp"

namespace caseprof::runner::session {

using results::Status;

FinishedCase SessionRunner::record(const SelectedCase& shared, const results::ResultFolder& folder,
                                   const Plan& plan, const std::function<void(Session&)>& execute) {
  Session session(workspace_, rules_, options_, shared, folder, plan);
  try {
    execute(session);
  } catch (const std::exception&) {
    session.flush();
    throw;
  }
  session.flush();
  return session.name_shared_case();
}

FinishedCase SessionRunner::run(const SelectedCase& shared, const results::ResultFolder& folder,
                                const Plan& plan) {
  Launcher& launcher = launcher_ ? *launcher_ : launcher_.emplace();
  return record(shared, folder, plan, [&](Session& session) {
    for (bool has_more = true; has_more;) {
      std::optional<std::chrono::nanoseconds> time_left;
      if (options_.deadline_ns) time_left.emplace(*options_.deadline_ns - os::now_ns());
      session.begin_execution(/*is_running=*/false);
      Outcome outcome =
          launcher.run(wrapped(shared.suite->command_for(shared.listed, {}), options_), process::Input::empty,
                       {session.log_file()}, session.recording(), time_left);
      if (outcome.start_failure) throw os::Error(*outcome.start_failure);
      if (outcome.verdict.status == Status::timeout)
        outcome.verdict = {Status::interrupted, "cut off by --total-time"};
      has_more = session.end_execution(outcome) && !os::interrupt_latch().is_set();
    }
  });
}

std::optional<FinishedCase> SessionRunner::share(const SelectedCase& shared,
                                                 std::vector<const SelectedCase*> cases,
                                                 const results::ResultFolder& folder, const Plan& plan) {
  Launcher& launcher = launcher_ ? *launcher_ : launcher_.emplace();
  ReportedSession session(workspace_, rules_, options_, shared, folder, plan);
  const auto goes_on = [] { return !os::interrupt_latch().is_set(); };
  // Tells whether any of them failed.
  const auto run_alone = [&](const std::vector<const SelectedCase*>& some, results::NoticeCause why) {
    session.flush();
    bool has_failure = false;
    for (const SelectedCase* each : some) {
      if (!goes_on()) break;
      FinishedCase finished = plan.run_alone(*each);
      has_failure = has_failure || is_failure(finished.record.status);
      add_notice(finished.record.notices, notice(why));
      plan.finished(*each, std::move(finished));
    }
    return has_failure;
  };
  try {
    for (bool has_shared = false; !cases.empty() && goes_on();) {
      ReportedSession::Rest rest = session.execute(launcher, cases);
      has_shared = has_shared || rest.has_begun_any;
      cases = std::move(rest.unbegun);
      if (!rest.has_begun_any) {
        // Each then shows for itself whatever stopped it. One suite's set-up may crash where the next's does
        // not.
        const bool has_crashed = rest.unexplained_end && rest.unexplained_end->status == Status::crashed;
        const auto others = has_shared && has_crashed ? cases.begin() + 1 : cases.end();
        run_alone({cases.begin(), others}, results::NoticeCause::not_shared);
        cases.erase(cases.begin(), others);
      } else if (!run_alone(rest.doubtful, results::NoticeCause::run_again_alone) && rest.unexplained_end) {
        const suites::Verdict& end = *rest.unexplained_end;
        session.shared().judge(end.status, end.reason + ", which no test accounts for");
      }
    }
  } catch (const std::exception&) {
    session.flush();
    throw;
  }
  session.flush();
  return session.name_shared_case();
}

FinishedCase SessionRunner::follow(const Guest& guest, const SelectedCase& shared,
                                   const results::ResultFolder& folder, const Plan& plan) {
  return record(shared, folder, plan, [&](Session& session) {
    record::Recording& recording = session.recording();
    const os::Descriptor ended = os::watch_process(guest.pid);
    if (!ended) throw os::system_error("cannot watch the session's process");
    recording.source<record::Probes>().admit(guest.pid);
    recording.follow({.pid = guest.pid});
    session.begin_execution(/*is_running=*/true);
    os::Command command{{os::proc_path(guest.pid, "exe")}};
    recording.prepare(command);
    guest.invite(command);
    recording.pump_while([&] { return !session.announced_exit(); },
                         std::array{ended.get(), os::interrupt_latch().descriptor()});
    recording.release();
    Outcome outcome{.ending = {session.announced_exit().value_or(os::Exit{})}};
    if (!session.announced_exit()) outcome.verdict = {Status::crashed, "its process crashed or was killed"};
    if (os::interrupt_latch().is_set()) outcome.verdict = interruption();
    session.end_execution(outcome);
  });
}

}  // namespace caseprof::runner::session
