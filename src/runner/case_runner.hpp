#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

#include "capture/caller.hpp"
#include "compare/budgets.hpp"
#include "os/files.hpp"
#include "os/input_mark.hpp"
#include "process/temporary_folder.hpp"
#include "results/result_folder.hpp"
#include "runner/finished_case.hpp"
#include "runner/launcher.hpp"
#include "runner/selection.hpp"
#include "suites/suite.hpp"

namespace caseprof::runner {

// How each case is run.
struct Execution {
  std::vector<std::string> wrapper;  // the words in front of each case's command
  std::optional<std::chrono::nanoseconds> timeout;
  std::chrono::nanoseconds min_time{};
  bool separate_passes = false;
};

struct CaseOptions : Execution {
  capture::Choice choice;
  sections::SectionHost sections;
  capture::Caller caller;
  suites::Pace pace = suites::Pace::usual;
  std::vector<compare::Budget> budgets;
  std::filesystem::path directory;          // for commands that name none; empty for the current one
  std::optional<std::int64_t> deadline_ns;  // at which a case is cut off, as if interrupted
  // For counts that are to be like earlier ones. Zero lets the counter choose.
  std::function<std::int64_t(const results::CaseId&)> counted_iterations;
};

// The chosen profilers, and those that the case's budgets need.
capture::Choice choice_for(const CaseOptions& options, const std::string& case_name);

capture::Choice without_counting(capture::Choice choice);

// What is known of a case before it runs.
results::CaseRecord record_for(const SelectedCase& chosen, const CaseOptions& options);
void note_ending(const process::Ending& ending, results::CaseRecord& record);

// In the options' directory.
os::Command placed(os::Command command, const CaseOptions& options);
// Likewise, and under their wrapper.
os::Command wrapped(os::Command command, const CaseOptions& options);

// Not a fixture, nor a case whose end another tool waits for.
bool may_repeat(const suites::Case& listed, const CaseOptions& options);

// Throws if the wrapper or a chosen profiler cannot work here.
void require_profilers(record::Workspace& workspace, const CaseOptions& options);

// For a command that `option` could not run again.
results::Notice input_is_spent(std::string_view option);

// Runs cases one after another.
class CaseRunner {
 public:
  CaseRunner(record::Workspace& workspace, const CaseOptions& options)
      : workspace_(workspace), options_(options) {}

  // One round of one case, into a draft of its own. It does not wait for other cases, as Scheduler does, and
  // counts no instructions, as Counters do.
  FinishedCase run(const SelectedCase& chosen, const results::ResultFolder& folder);
  // The case with that status, without starting it.
  FinishedCase refuse(const SelectedCase& chosen, const results::ResultFolder& folder, const std::string& why,
                      results::Status status = results::Status::failed) const;
  // Without any profiler, for a case that only prepares another or cleans up after it.
  results::Status run_plainly(const SelectedCase& chosen, const results::ResultFolder& folder);
  Lister lister();

 private:
  struct Subject {
    const suites::Suite& suite;
    const suites::Case& selected;
    const capture::Choice& choice;
    sections::EnclosingCase place;
    const std::optional<os::InputMark>& input;  // none unless it may be needed again
    std::optional<std::chrono::nanoseconds> timeout;
  };

  suites::RunCommand unprofiled();
  FinishedCase begin(const SelectedCase& chosen, const results::ResultFolder& folder) const;
  FinishedCase run_pass(const SelectedCase& chosen, const results::ResultFolder& folder,
                        const capture::Choice& choice);
  std::unique_ptr<Measurement> new_measurement(const Subject& subject,
                                               std::optional<std::string> loop_obstacle = {});
  Outcome attempt(const Subject& subject, Measurement& measurement, const std::filesystem::path& output_file,
                  std::int64_t repetitions, std::optional<std::chrono::nanoseconds> timeout);
  void repeat_until_min_time(const Subject& subject, FinishedCase& finished);
  std::optional<std::string> try_repeating(const Subject& subject, FinishedCase& finished, bool in_process);

  record::Workspace& workspace_;
  const CaseOptions& options_;
  process::TemporaryFolder scratch_;
  Launcher launcher_;
  unwind::RuleCache rules_;
};

}  // namespace caseprof::runner
