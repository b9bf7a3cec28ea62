#include "cli/compare_builds.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "compare/folders.hpp"
#include "formats/quantity.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/index_page.hpp"
#include "report/terminal.hpp"
#include "runner/name_filter.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

// Only a file can be given to every round again.
void drop_input_unless_file() {
  struct stat input {};
  if (::fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) return;
  const os::Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
}

}  // namespace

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
                     formats::counted(static_cast<std::int64_t>(undecided), "case")));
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

}  // namespace caseprof::cli
