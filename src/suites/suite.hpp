#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/command.hpp"
#include "results/case_record.hpp"
#include "suites/marks.hpp"
#include "wire/report.hpp"

namespace caseprof::suites {

// A time limit that replaces a case's own, and counts from when the output so far calls for it.
struct LaterTimeout {
  std::function<bool(const std::filesystem::path& output_file)> is_due;
  std::chrono::nanoseconds time{};  // zero for no limit
};

// When a case may run. Every name holds within its own suite only.
struct Constraints {
  std::vector<std::string>
      after;  // cases that end first if they are run; for a clean-up, the fixture's others
  std::vector<std::string> needs;      // fixtures, whose set-up must not fail
  std::vector<std::string> sets_up;    // fixtures
  std::vector<std::string> cleans_up;  // fixtures
  std::vector<std::string> locks;      // resources that one case holds at a time
  bool runs_alone = false;
  std::size_t processors = 1;                       // how many of the jobs it takes
  std::optional<std::chrono::nanoseconds> timeout;  // in place of --timeout; zero for no limit
  std::chrono::nanoseconds default_timeout{};       // without that or --timeout
  std::optional<LaterTimeout> later_timeout;

  bool is_fixture() const { return !sets_up.empty() || !cleans_up.empty(); }
};

struct Case {
  results::CaseId id;
  std::optional<std::string> skip_reason;  // set for a case that is listed but must not be started
  std::vector<std::string> warnings;
  Constraints constraints;
  std::vector<std::string> arguments;  // that run it alone, if its name does not tell them
  std::string program;                 // as CaseRecord has it, if the user's command does not tell
  std::optional<os::Command> rerun;    // in place of its suite's `rerun_command`
};

// The cases of a session, as its helper found them.
struct SessionListing {
  std::vector<Case> cases;
  std::string program;               // as CaseRecord has it
  bool is_filtered = false;          // by the user's own arguments
  bool stops_at_failure = false;     // so no new process is to take the rest
  std::vector<std::string> sources;  // the Python files that it has loaded
};

// Runs a command to its end, unprofiled, with its output in the given file. Throws on timeout or interrupt.
using RunCommand = std::function<os::Exit(const os::Command&, const std::filesystem::path& output_file)>;

// How long a benchmark runs.
enum class Pace : std::uint8_t {
  usual,
  brief,    // one of many rounds, so for a short time unless the user chose one
  terse,    // shorter still, as the cases are many
  counted,  // two loops, whose iterations the counter sets
};

// One process of a case.
struct Attempt {
  std::filesystem::path result_file;  // absolute and not yet there; the framework reports into it
  std::filesystem::path output_file;  // the process's standard output and error
  std::int64_t repetitions = 1;       // above 1 only if the suite `repeats_in_process`
  Pace pace = Pace::usual;
  RunCommand ask;                     // for what a verdict needs to know of the program beyond this process
  bool tells_all_iterations = false;  // the verdict is to have `ReportedLoops::all_iterations`
  bool some_case_failed = false;      // of a session
};

// How a benchmark's rows relate to the timed loops that its process ran, of which the first ones calibrate.
struct ReportedLoops {
  std::size_t count = 0;             // zero if the rows do not tell
  std::int64_t iterations = 0;       // of them all, in all threads
  std::size_t unreported_after = 0;  // loops that follow each one
  std::size_t threads = 1;
  std::int64_t all_iterations = 0;  // also of the loops that calibrate; zero if unknown
  bool has_process_clock = false;   // else the CPU time is that of the threads that run the loop
};

struct Verdict {
  results::Status status = results::Status::passed;
  std::string reason;
  std::vector<results::BenchmarkResult> benchmark;
  std::vector<std::string> warnings;
  ReportedLoops loops;
  // The suite has learnt from this process how the program must be run, and the next one will tell more.
  bool wants_another_attempt = false;
  results::CaseFacts facts;
  std::optional<std::chrono::duration<double>> own_time;  // of the test, without its program's start-up
};

class RunReader;

// Many cases in one process.
struct SharedRun {
  std::vector<const Case*> cases;
  os::Command command;
  std::shared_ptr<RunReader> reader;
  wire::ReportRoute route = wire::ReportRoute::file;
};

// The cases of one test program. It starts no process itself. Const members are safe from several threads.
class Suite {
 public:
  virtual ~Suite() = default;

  // As --framework spells it.
  virtual std::string_view framework() const = 0;
  // Null unless its cases have a timed loop.
  virtual const LoopSymbols* loop_symbols() const { return nullptr; }
  bool is_benchmark() const { return loop_symbols() != nullptr; }
  virtual CountedPart counted_part() const { return CountedPart::process; }
  // How many threads run the timed loop of this benchmark.
  virtual std::size_t loop_threads(const Case&) const { return 1; }
  // Such a program writes no report, and may not be safe to run again.
  virtual bool is_plain_command() const { return false; }
  virtual bool repeats_in_process() const { return false; }
  // Whether the case gets caseprof's standard input instead of an empty one.
  virtual bool reads_input() const { return false; }
  // Whether the user's own framework arguments or variables leave some cases out.
  virtual bool is_filtered() const { return false; }
  // If not, a program that cannot be started fails its case, and the run goes on.
  virtual bool is_one_program() const { return true; }

  // A session runs its cases in one command, within which a helper lists them and says where each begins.
  // `command_for` and `judge` are then about all of it.
  virtual bool is_session() const { return false; }
  virtual SessionListing read_listing(const std::filesystem::path& /*file*/) const { return {}; }
  // Without running any case. Only for a session.
  virtual SessionListing list_session(const RunCommand& /*run*/) const { return {}; }

  virtual bool can_share_process() const { return false; }
  // With as many of these listed cases as one process can take, perhaps none. None is skipped, and they are
  // in the listed order. The framework reports to the attempt's result file as it goes.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): those that override it thin the list out
  virtual SharedRun share_process(std::vector<const Case*> /*cases*/, const Attempt&) const { return {}; }

  // Makes what its runner would make before the first test. No time limit holds for that.
  virtual void build(const RunCommand& /*run*/) {}
  virtual std::vector<Case> list(const RunCommand& run) = 0;
  // What the listing leaves out, as sentences.
  virtual std::vector<std::string> omissions() const { return {}; }

  // For a runner of other programs: what it starts for the case, if the program's own cases can stand in for
  // it.
  virtual std::optional<os::Command> whole_program(const Case&) const { return std::nullopt; }
  // Whether each is a program that has no verdict of its own, so that it is opened without being asked.
  virtual bool lists_only_programs() const { return false; }
  // For a person to run one case of that program, which `part` does. No variable's value can be stored.
  virtual os::Command rerun_part(const Case& whole, const os::Command& /*part*/) const {
    return rerun_command(whole);
  }

  // The suite that runs a listed case. A program with two frameworks has one for each.
  virtual const Suite& suite_of(const Case&) const { return *this; }
  // Why the case fails without being started. Asked when its turn has come.
  virtual std::optional<std::string> find_obstacle(const Case&, const RunCommand&) const {
    return std::nullopt;
  }
  virtual os::Command command_for(const Case& selected, const Attempt& attempt) const = 0;
  // For a person to run the case alone.
  virtual os::Command rerun_command(const Case& selected) const = 0;
  // For a process that ended by itself. Confirms that the selected case, and only it, ran.
  virtual Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const = 0;
};

// The values of --framework, "auto" first.
std::vector<std::string> framework_names();

bool is_build_folder(const std::filesystem::path& path);

// The command starts with a program, which is inspected and never run, or with a build folder.
// `directory` is where it runs; empty for the current one.
std::unique_ptr<Suite> open_suite(const std::vector<std::string>& command, std::string_view framework,
                                  const std::filesystem::path& directory = {});

// For a `whole_program`. Null if it has no framework.
std::unique_ptr<Suite> open_nested_suite(os::Command command, std::string name);

}  // namespace caseprof::suites
