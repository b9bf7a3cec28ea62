#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>

#include "cli/attach_command.hpp"
#include "cli/bisect_command.hpp"
#include "cli/command_line.hpp"
#include "cli/compare_command.hpp"
#include "cli/completion.hpp"
#include "cli/convert_command.hpp"
#include "cli/doctor_command.hpp"
#include "cli/guest_command.hpp"
#include "cli/helper_command.hpp"
#include "cli/history_command.hpp"
#include "cli/manual.hpp"
#include "cli/report_command.hpp"
#include "cli/run_command.hpp"
#include "cli/top_command.hpp"
#include "cli/verdict_command.hpp"
#include "doctor/recordings.hpp"
#include "os/descriptor_limit.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "process/keeper.hpp"
#include "process/sweeper.hpp"

namespace caseprof::cli {
namespace {

constexpr std::array command_table{
    Command{"run", "[options] [--] COMMAND [ARG...]", "Profile each test or benchmark case of a program",
            for_run, run_command, OptionsEnd::at_first_operand},
    Command{"attach", "[options] PID... [-- COMMAND [ARG...]]", "Profile running processes, as one case",
            for_attach, attach_command},
    Command{"compare", "[options] {OLD NEW | --revisions OLD..NEW --build COMMAND PROGRAM} [-- ARG...]",
            "Find which case got slower between two builds, and which function did it", for_compare,
            compare_command},
    Command{"bisect", "--revisions GOOD..BAD --build COMMAND [options] PROGRAM [-- ARG...]",
            "Find the commit and the function of each regression between two commits", for_bisect,
            bisect_command},
    Command{"history", "--revisions FROM..TO --build COMMAND [options] -o DIR PROGRAM [-- ARG...]",
            "Chart each case over commits, and mark the steps", for_history, history_command},
    Command{"top", "[options] [PATH]", "Show the hottest functions of a profile, a case or a result folder",
            for_top, top_command},
    Command{"convert", "[options] IN -o OUT",
            "Turn folded stacks, `perf script` text or pprof into the format of OUT's extension", for_convert,
            convert_command},
    Command{"doctor", "", "Show what works on this machine, and how to get the rest", Scope{},
            doctor_command},
    Command{"report", "[-o DIR] [DIR...]", "Merge result folders, or rebuild the pages of one", for_report,
            report_command},
    Command{"verdict", "CASE_FOLDER FILE", "Give a stored case the status in a verdict file", Scope{},
            verdict_command},
};

std::string overview() {
  std::string text =
      "Usage: caseprof COMMAND [options] ...\n\nA profiler for tests and benchmarks.\n\nCommands:\n";
  for (const Command& command : command_table)
    text += fmt::format("  {:9} {}\n", command.name, command.summary);
  return text + "\nSee `caseprof COMMAND --help` for a command's options.\n";
}

// What an argument in place of a command asks caseprof to say about itself.
std::optional<std::string> self_description(std::span<char*> arguments) {
  const std::string_view name = arguments.front();
  if (name == "--help" || name == "-h" || name == "help") return overview();
  if (name == "--version") return "caseprof " CASEPROF_VERSION "\n";
  if (name == "--manual") return manual_page(command_table);
  if (name == "--completion")
    return completion_script(arguments.size() > 1 ? arguments[1] : "", command_table);
  return std::nullopt;
}

// A closed standard stream would lend its number to the next file that is opened.
void fill_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

// Analysis makes and drops many large vectors, and fresh pages cost more than the work done in them.
void keep_freed_memory() {
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

int dispatch(std::span<char*> arguments) {
  if (arguments.empty()) {
    std::fputs(overview().c_str(), stderr);
    return could_not_do;
  }
  const std::string_view name = arguments.front();
  if (name == process::keeper_argument) return process::keeper_main(arguments.data() + 1);
  if (name == process::sweeper_argument) return process::sweeper_main(arguments.data() + 1);
  process::allow_sweepers();
  if (name == doctor::subject_argument) return doctor::subject_main();
  if (name == wire::helper_argument) return helper_main();
  if (const auto text = self_description(arguments)) {
    std::fputs(text->c_str(), stdout);
    return all_passed;
  }
  const auto* command =
      std::ranges::find(command_table, name == guest_argument ? "run" : name, &Command::name);
  if (command == command_table.end()) {
    throw os::Error(fmt::format(
        "unknown command '{}'. To profile a program, write `caseprof run PROGRAM`; see `caseprof --help`.",
        name));
  }
  const CommandLine line = parse_command_line(*command, arguments);
  if (line.wants_help) {
    std::fputs(help_text(*command).c_str(), stdout);
    return all_passed;
  }
  fill_standard_streams();
  keep_freed_memory();
  os::survive_failed_writes();
  os::raise_descriptor_limit();
  // A command without options must work despite a broken caseprof.toml.
  const Settings settings = command->scope == Scope{} ? Settings{} : gather_settings(line.flags);
  withhold_private_variables();
  return (name == guest_argument ? guest_command : command->execute)(settings, line);
}

}  // namespace
}  // namespace caseprof::cli

int main(int argc, char** argv) {
  using namespace caseprof;
  try {
    return cli::dispatch(std::span(argv, argc).subspan(1));
  } catch (const os::Interrupted&) {
    return cli::was_interrupted;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "caseprof: %s\n", error.what());
    return cli::could_not_do;
  }
}
