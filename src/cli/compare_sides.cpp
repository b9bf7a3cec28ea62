#include "cli/compare_sides.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

#include "cli/profile_input.hpp"
#include "compare/folders.hpp"
#include "compare/profiles.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/index_page.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "runner/name_filter.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

enum class SideKind : std::uint8_t { program, results, profile };

// Permissions do not tell, since some file systems make everything executable.
bool starts_like_program(const fs::path& file) {
  std::string start(4, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start ==
             "\x7f"
             "ELF" ||
         start.starts_with("#!");
}

SideKind kind_of(const std::string& path) {
  if (path == "-") return SideKind::profile;
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) {
    try {
      os::find_executable(path);
    } catch (const os::Error&) {
      throw os::Error(fmt::format(
          "cannot compare {}: it does not exist. Name a program, a result folder or a profile.", path));
    }
    return SideKind::program;
  }
  if (fs::is_directory(status))
    return fs::exists(fs::path(path) / "CTestTestfile.cmake", ignored) ? SideKind::program
                                                                       : SideKind::results;
  return fs::is_regular_file(status) && starts_like_program(path) ? SideKind::program : SideKind::profile;
}

// Only a file can be given to every round again.
void drop_input_unless_file() {
  struct stat input {};
  if (::fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) return;
  const os::Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
}

compare::Comparison run_and_compare(const Options& options, const CommandLine& line) {
  runner::PairedRun::Commands builds;
  for (std::size_t side = 0; side < builds.size(); ++side) {
    const std::string& path = line.operands[side];
    builds[side] = fs::exists(path) ? runner::commands_of_suites({path}).front() : std::vector{path};
    builds[side].insert(builds[side].end(), line.after_separator.begin(), line.after_separator.end());
  }
  drop_input_unless_file();
  os::interrupt_latch();
  runner::PairedRun run(builds, options.run, options.compare.pairing);

  const fs::path root = results::ResultFolder::open_for_writing(options.output).path() / "compare";
  const runner::PairedRun::Folders folders{results::ResultFolder::open_for_writing(root / "old"),
                                           results::ResultFolder::open_for_writing(root / "new")};
  auto given = options.given;
  given[compare::pairing_option] = results::utc_now();
  for (std::size_t side = 0; side < folders.size(); ++side) folders[side].write_run({builds[side], given});

  const report::Terminal progress(STDERR_FILENO);
  const auto show = [&progress](std::string_view text) {
    if (progress.styled()) progress.write(fmt::format("\r\x1b[K{}", text));
  };
  run.execute(folders, [&show](std::size_t round, std::size_t undecided) {
    show(fmt::format("Round {}: {} undecided", round + 1,
                     report::counted(static_cast<std::int64_t>(undecided), "case")));
  });
  show("");
  for (const results::ResultFolder& folder : folders) report::write_index(folder);
  try {
    compare::Comparison comparison = compare::compare_folders(
        folders[0].path(), folders[1].path(), options.compare.pairing.threshold, runner::name_filter(""));
    comparison.before = line.operands[0];
    comparison.after = line.operands[1];
    if (os::interrupt_latch().is_set())
      comparison.warnings.emplace_back(
          "caseprof was interrupted. Only the rounds that had finished are compared, and cases may be "
          "missing.");
    return comparison;
  } catch (const os::Error&) {
    if (os::interrupt_latch().is_set()) throw os::Interrupted();  // before any round had finished
    throw;
  }
}

}  // namespace

compare::Comparison compare_operands(const Options& options, const CommandLine& line) {
  if (line.operands.size() != 2) {
    throw os::Error(
        fmt::format("compare takes the old build and the new one, but got {} path(s). Write `caseprof "
                    "compare OLD NEW`, and "
                    "the programs' own arguments after `--`.",
                    line.operands.size()));
  }
  const std::string& before = line.operands[0];
  const std::string& after = line.operands[1];
  const SideKind then = kind_of(before);
  const SideKind now = kind_of(after);
  if ((then == SideKind::program) != (now == SideKind::program)) {
    const auto& [program, other] =
        then == SideKind::program ? std::tie(before, after) : std::tie(after, before);
    throw os::Error(fmt::format(
        "cannot compare the program {0} with the results in {1}. Name two programs, or first record {0} with "
        "`caseprof run --repeat 10`.",
        program, other));
  }
  if (then == SideKind::program) return run_and_compare(options, line);
  if (!line.after_separator.empty())
    throw os::Error("results are not run, so they take no arguments. Remove those after `--`.");
  const double threshold = options.compare.pairing.threshold;
  if (then == SideKind::results && now == SideKind::results)
    return compare::compare_folders(before, after, threshold,
                                    runner::name_filter(options.run.filter.value_or("")));
  profile::Profile old_profile = load_profile_input(before, options).profile;
  return compare::compare_profiles(std::move(old_profile), before, load_profile_input(after, options).profile,
                                   after, threshold);
}

}  // namespace caseprof::cli
