#pragma once

#include "runner/session/session.hpp"

namespace caseprof::runner::session {

// A process that was already running, and asked for its session to be recorded.
struct Guest {
  pid_t pid = 0;
  // Tells it the variables by which it, and its descendants, join.
  std::function<void(const os::Command&)> invite;
};

// Runs one session after another. If one throws, every case that had ended has been handed over.
class SessionRunner {
 public:
  SessionRunner(record::Workspace& workspace, const CaseOptions& options)
      : workspace_(workspace), options_(options) {}

  // Each returns the session's shared case.
  FinishedCase run(const SelectedCase& shared, const results::ResultFolder& folder, const Plan& plan);
  FinishedCase follow(const Guest& guest, const SelectedCase& shared, const results::ResultFolder& folder,
                      const Plan& plan);
  // For cases of the shared one's suite that are listed already. Nothing if none could share a process.
  std::optional<FinishedCase> share(const SelectedCase& shared, std::vector<const SelectedCase*> cases,
                                    const results::ResultFolder& folder, const Plan& plan);

 private:
  FinishedCase record(const SelectedCase& shared, const results::ResultFolder& folder, const Plan& plan,
                      const std::function<void(Session&)>& execute);

  record::Workspace& workspace_;
  const CaseOptions& options_;
  std::optional<Launcher> launcher_;
  unwind::RuleCache rules_;
};

}  // namespace caseprof::runner::session
