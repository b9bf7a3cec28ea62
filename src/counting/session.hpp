#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "counting/events.hpp"
#include "os/error.hpp"
#include "os/local_listener.hpp"
#include "process/keeper.hpp"
#include "process/temporary_folder.hpp"

namespace caseprof::counting {

class OutOfTime : public os::Error {
 public:
  OutOfTime() : Error("it takes too long under Valgrind") {}
};

// One run of a case.
struct Job {
  os::Command command;
  process::Input input = process::Input::empty;
  std::filesystem::path output_file;
  std::int64_t iterations = 0;  // as `wire::CountJob` has them
  std::optional<std::int64_t> deadline_ns;
};

// Runs jobs that differ only in their arguments, in one Valgrind process where the program allows that.
class Session {
 public:
  enum class Mode : std::uint8_t { whole_process, marked, marked_and_shared };

  struct Outcome {
    os::Exit exit;
    std::vector<std::vector<std::string>> dumps;  // of each process, in the order of their writing
    std::string log;                              // Valgrind's
  };

  Session(Mode mode, Extras extras) : mode_(mode), extras_(extras) {}

  // Throws OutOfTime, os::Interrupted, or why Valgrind could not be started.
  Outcome run(const Job& job);

 private:
  void start(const Job& job);
  // Nothing if the Valgrind process has ended instead.
  std::optional<os::Exit> run_shared(const Job& job);
  os::Exit finish(const Job& job);
  Outcome take_files(os::Exit exit);

  Mode mode_;
  Extras extras_;
  process::TemporaryFolder folder_;
  process::Keeper keeper_;
  os::Descriptor server_;  // if the process waits for jobs
  std::optional<process::RunningChild> valgrind_;
};

}  // namespace caseprof::counting
