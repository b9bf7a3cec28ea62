#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

#include "capture/capture.hpp"
#include "os/files.hpp"
#include "os/input_mark.hpp"
#include "os/keeper.hpp"
#include "results/result_folder.hpp"
#include "suites/suite.hpp"

namespace caseprof::runner {

struct CaseOptions {
  capture::Choice choice;
  std::optional<std::chrono::nanoseconds> timeout;
  std::chrono::nanoseconds min_time{};
};

// The profiled processes of one case: one, or several under --min-time.
struct Measurement {
  Measurement(record::Workspace& workspace, unwind::RuleCache& rules, const capture::Choice& choice)
      : recording(workspace, rules), capture(recording, whole, choice) {}

  record::Window whole;
  record::Recording recording;
  capture::Capture capture;
  os::Usage usage;
  std::int64_t runs = 0;
};

// A case that has run. What is left takes time and needs no process, so it can overlap the next case.
struct FinishedCase {
  results::CaseDraft draft;
  results::CaseRecord record;
  std::unique_ptr<Measurement> measurement;  // none if it was not started

  results::StoredCase store(const results::ResultFolder& folder) &&;
};

// Runs cases one after another.
class CaseRunner {
 public:
  CaseRunner(record::Workspace& workspace, const CaseOptions& options)
      : workspace_(workspace), options_(options) {}

  FinishedCase run(const suites::Suite& suite, const suites::Case& selected, results::CaseDraft draft);
  // A suites::RunCommand.
  os::Exit run_unprofiled(const os::Command& command, const std::filesystem::path& output_file);

 private:
  struct Outcome {
    os::Ending ending;
    std::optional<results::Status> cut_short;  // timeout or interrupted
    suites::Verdict verdict;
  };
  struct Subject {
    const suites::Suite& suite;
    const suites::Case& selected;
    const std::optional<os::InputMark>& input;  // none unless it may be needed again
  };

  Outcome execute(os::Command command, os::Input input, const std::filesystem::path& output_file,
                  record::Recording& recording, std::optional<std::chrono::nanoseconds> timeout);
  Outcome attempt(Subject subject, Measurement& measurement, const std::filesystem::path& output_file,
                  std::int64_t repetitions, std::optional<std::chrono::nanoseconds> timeout);
  void repeat_until_min_time(Subject subject, FinishedCase& finished);
  std::optional<std::string> try_repeating(Subject subject, FinishedCase& finished, bool in_process);

  record::Workspace& workspace_;
  const CaseOptions& options_;
  os::TemporaryFolder scratch_;
  os::Keeper keeper_;
  unwind::RuleCache rules_;
};

}  // namespace caseprof::runner
