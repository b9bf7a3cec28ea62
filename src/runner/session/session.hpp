#pragma once

#include <functional>
#include <map>
#include <set>

#include "runner/session/naming_queue.hpp"
#include "runner/session/watchdog.hpp"

namespace caseprof::runner::session {

// What the caller wants of a session. All are called on the thread that runs it.
struct Plan {
  // For each listed case, what it is to be run as, or null. Every process of the session lists them.
  std::function<std::vector<const SelectedCase*>(suites::SessionListing)> choose;
  std::function<void(const SelectedCase&)> started;
  std::function<void(const SelectedCase&, FinishedCase)> finished;
  // In place of `finished`, for a case that another recorder stores.
  std::function<void(const SelectedCase&)> withdrawn;
  // For a case that is to run in a process of its own after all.
  std::function<FinishedCase(const SelectedCase&)> run_alone;
};

// One recording, which the helpers in its processes cut into cases. It may span several executions of the
// command.
class Session : private record::ProbeListener {
 public:
  Session(record::Workspace& workspace, unwind::RuleCache& rules, const CaseOptions& options,
          const SelectedCase& shared, const results::ResultFolder& folder, const Plan& plan);

  record::Recording& recording() { return recording_; }
  std::filesystem::path log_file() const { return scratch_.path() / "session.log"; }

  // Before the command is prepared. One that runs already counts from its first cut.
  void begin_execution(bool is_running);
  // What the outermost process said as it left.
  std::optional<os::Exit> announced_exit() const { return announced_exit_; }
  // After the recording has been released. Tells whether another execution is to take the remaining cases.
  bool end_execution(const Outcome& outcome);
  // Hands over the cases that have ended.
  void flush() { naming_.flush(); }
  FinishedCase name_shared_case();

 private:
  struct Lane {
    pid_t process = 0;
    Activity activity = Activity::shared;
    std::unique_ptr<Stretch> stretch;  // null once it does nothing
    std::int64_t started_ns = 0;
    Spent spent;  // at the start of the stretch
    std::vector<const SelectedCase*> listed;
    std::unique_ptr<OpenCase> open;
    Watchdog watchdog;
  };

  std::optional<std::string> on_request(record::ProbedProcess& process,
                                        record::ProbeRequest request) override;
  void on_gone(record::ProbedProcess& process) override;
  void on_pump();

  std::filesystem::path file_of(const Lane& lane, std::string_view kind) const;
  std::string greet(record::ProbedProcess& process, const Cut& cut);
  void list(Lane& lane);
  void cut_lane(pid_t id, record::ProbedProcess& process, const Cut& cut, Activity next);
  Spent spent_at(pid_t id, const Cut& cut) const;
  void end_stretch(pid_t id, std::int64_t end_ns, const std::optional<Spent>& spent);
  void set_time_limit(Lane& lane) const;
  void close_case(Lane& lane);
  void lose_process(pid_t id, const suites::Verdict& verdict, const std::optional<Spent>& spent);
  FinishedCase name(OpenCase& ended);

  const CaseOptions& options_;
  const results::ResultFolder& folder_;
  const Plan& plan_;
  process::TemporaryFolder scratch_;
  record::Recording recording_;
  record::Probes& probes_;
  LaneOwners owners_;
  OpenCase shared_;
  std::map<pid_t, Lane> lanes_;
  NamingQueue naming_;
  sections::Sections sections_;

  std::vector<std::string> sources_;
  std::set<const SelectedCase*> unbegun_;
  std::set<const SelectedCase*> begun_;
  std::set<const SelectedCase*> begun_earlier_;  // in earlier executions
  profilers::Charge of_inner_lanes_;             // in this one
  std::optional<os::Exit> announced_exit_;
  bool is_cutting_ = false;
  bool counts_from_greeting_ = false;
  bool was_greeted_ = false;
  bool stops_at_failure_ = false;
  bool some_case_failed_ = false;
  bool had_casualty_ = false;  // in this execution: a case that ended its process, or was told to stop
};

}  // namespace caseprof::runner::session
