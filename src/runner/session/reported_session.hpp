#pragma once

#include <map>
#include <set>

#include "runner/session/cut_log.hpp"
#include "runner/session/session.hpp"
#include "suites/run_reader.hpp"

namespace caseprof::runner::session {

// One recording of a test program that has no helper, cut into cases where its framework's report moves on.
// It may span several executions.
class ReportedSession : private record::ProbeListener {
 public:
  // What one execution left undone.
  struct Rest {
    std::vector<const SelectedCase*> unbegun;
    std::vector<const SelectedCase*> doubtful;  // that began, but cannot be judged
    bool has_begun_any = false;
    std::optional<suites::Verdict> unexplained_end;  // that no case is to blame for
  };

  ReportedSession(record::Workspace& workspace, unwind::RuleCache& rules, const CaseOptions& options,
                  const SelectedCase& shared, const results::ResultFolder& folder, const Plan& plan);

  // Runs as many of them as one process can take. They are in the listed order.
  Rest execute(Launcher& launcher, const std::vector<const SelectedCase*>& cases);
  OpenCase& shared() { return shared_; }
  // Hands over the cases that have ended.
  void flush() { naming_.flush(); }
  // Nothing if no process was started.
  std::optional<FinishedCase> name_shared_case();

 private:
  using Owner = suites::RunReader::Owner;

  struct Execution {
    std::vector<const SelectedCase*> cases;
    std::shared_ptr<suites::RunReader> reader;
    CutLog log;
    pid_t process = 0;   // that cuts
    std::string report;  // since the last cut
    std::map<Owner, std::unique_ptr<OpenCase>> open;
    std::set<Owner> ended;
    std::set<Owner> spoiled;
    std::optional<Owner> overdue;  // though another case was presumed to be running
    std::vector<results::Status> statuses;
    Rest rest;

    // Of the stretch under way.
    std::unique_ptr<Stretch> stretch;
    std::unique_ptr<TimedPart> timed_loop;
    Owner presumed = suites::RunReader::shared;
    std::int64_t started_ns = 0;
    Spent spent;
    bool follows_edge = false;  // the next cut does
    std::int64_t waiting_cpu_ns = 0;
    Watchdog watchdog;
  };

  void on_event(record::ProbedProcess& process, wire::EventKind kind, record::Payload payload) override;
  std::optional<std::string> on_request(record::ProbedProcess& process,
                                        record::ProbeRequest request) override;

  bool is_cutter(const record::ProbedProcess& process);
  void cut(wire::Cut cut, bool is_waiting);
  std::unique_ptr<Stretch> new_stretch();
  void count_time_of(Owner owner);
  void begin_stretch(std::int64_t time_ns);
  void end_stretch(const suites::RunReader::Reading& reading, std::int64_t time_ns,
                   const std::optional<Spent>& spent);
  void end_cases(const suites::RunReader::Reading& reading);
  void end_case(Owner index, std::optional<suites::Verdict> verdict);
  void end_execution(const Outcome& outcome);
  OpenCase& open_case(Owner owner);
  std::optional<std::chrono::nanoseconds> time_limit() const;
  suites::Verdict timeout_of(Owner owner) const;
  FinishedCase name(OpenCase& ended);

  const CaseOptions& options_;
  const results::ResultFolder& folder_;
  const Plan& plan_;
  const suites::Suite& suite_;
  process::TemporaryFolder scratch_;
  record::Recording recording_;
  record::Probes& probes_;
  LaneOwners owners_;
  OpenCase shared_;
  std::optional<Execution> execution_;
  NamingQueue naming_;
  sections::Sections sections_;
  std::set<const SelectedCase*> announced_;
  bool is_cutting_ = false;
};

}  // namespace caseprof::runner::session
