#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include "process/keeper.hpp"
#include "record/recording.hpp"
#include "suites/suite.hpp"

namespace caseprof::runner {

struct Outcome {
  process::Ending ending;
  std::optional<std::string> start_failure;
  suites::Verdict verdict;  // left to the caller if the program started and ended by itself
};

suites::Verdict interruption();

// Where a command's output goes.
struct Log {
  std::filesystem::path file;
  bool is_measured = false;  // by the program's cuts, so nothing else may add to it
};

// Runs one command at a time under a recording, until it ends, times out or caseprof is interrupted.
class Launcher {
 public:
  Launcher() { keeper_.start(); }

  Outcome run(os::Command command, process::Input input, const Log& log, record::Recording& recording,
              std::optional<std::chrono::nanoseconds> timeout,
              const std::optional<std::filesystem::path>& pid_file = {},
              const std::optional<suites::LaterTimeout>& later_timeout = {});
  // For a command that caseprof needs the whole output of. Throws if it did not end by itself.
  os::Exit run_listing(const os::Command& command, const std::filesystem::path& output_file,
                       record::Recording& recording, std::optional<std::chrono::nanoseconds> case_timeout);

 private:
  process::Keeper keeper_;
};

}  // namespace caseprof::runner
