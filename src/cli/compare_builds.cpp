#include "cli/compare_builds.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "cli/case_options.hpp"
#include "compare/folders.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/index_page.hpp"
#include "report/terminal.hpp"
#include "results/comparison_folders.hpp"
#include "results/kept_folders.hpp"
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

Compared run_and_compare(const CompareOptions& options, const Settings& settings,
                         const runner::PairedRun::Builds& builds) {
  drop_input_unless_file();
  os::interrupt_latch();
  runner::PairedRun run(builds, cases_to_compare(options, settings), options);

  auto given = options.given;
  given[compare::pairing_option] = results::utc_now();
  const auto output = results::ResultFolder::open_for_writing(options.output);
  results::ComparisonFolders folders(output, {{{builds[0].command, given}, {builds[1].command, given}}});

  const report::Terminal progress(STDERR_FILENO);
  const auto show = [&progress](std::string_view text) {
    if (progress.styled()) progress.write(fmt::format("\r\x1b[K{}", text));
  };
  bool is_whole = false;
  try {
    is_whole = run.execute(folders.sides(), show);
  } catch (const std::exception&) {
    folders.close(std::nullopt);
    throw;
  }
  show("");
  for (const results::ResultFolder& side : folders.sides()) report::write_index(side);
  const auto [place, earlier] = folders.close(is_whole ? std::optional(run.renewals()) : std::nullopt);
  std::string note;
  if (earlier) note = "The earlier comparison had other programs or cases. It is now in " + earlier->string();
  if (place != output.path()) note = "The other comparison in " + output.path().string() + " stays as it is.";
  try {
    compare::Comparison comparison =
        compare::compare_folders(place / results::side_folders[0], place / results::side_folders[1],
                                 options.threshold, runner::name_filter(""));
    std::ranges::copy(run.omissions(), std::back_inserter(comparison.warnings));
    if (os::interrupt_latch().is_set())
      comparison.warnings.emplace_back(
          "caseprof was interrupted. Only the rounds that had finished are compared, and cases may be "
          "missing.");
    return {std::move(comparison), place, note};
  } catch (const os::Error&) {
    if (os::interrupt_latch().is_set()) throw os::Interrupted();  // before any round had finished
    throw;
  }
}

Compared compare_commits(const CompareOptions& options, const Settings& settings, revisions::Builds& builds,
                         const revisions::Range& range) {
  Compared compared = run_and_compare(options, settings, {builds.of(range.from), builds.of(range.to)});
  compared.comparison.before = range.from.short_name();
  compared.comparison.after = range.to.short_name();
  builds.name_repository_files(compared.comparison);
  return compared;
}

}  // namespace caseprof::cli
