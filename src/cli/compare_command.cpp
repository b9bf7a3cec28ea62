#include "cli/compare_command.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "compare/folders.hpp"
#include "formats/text.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_phrases.hpp"
#include "report/comparison_text.hpp"
#include "report/index_page.hpp"
#include "report/phrases.hpp"
#include "runner/name_filter.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

// Anything else is to be run: a program, or a CTest build folder.
bool is_recorded(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) && !fs::exists(path / "CTestTestfile.cmake", ignored);
}

// Only a file can be given to every round again.
void drop_input_unless_file() {
  struct stat input {};
  if (::fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) return;
  const os::Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
}

compare::Comparison run_and_compare(const Options& options, const CommandLine& line) {
  runner::PairedRun::Commands commands;
  for (std::size_t side = 0; side < commands.size(); ++side) {
    const std::string& path = line.operands[side];
    commands[side] = fs::exists(path) ? runner::commands_of_suites({path}).front() : std::vector{path};
    commands[side].insert(commands[side].end(), line.after_separator.begin(), line.after_separator.end());
  }
  drop_input_unless_file();
  os::interrupt_latch();
  runner::PairedRun run(commands, options.run, options.compare.pairing);

  const fs::path root = results::ResultFolder::open_for_writing(options.output).path() / "compare";
  const runner::PairedRun::Folders folders{results::ResultFolder::open_for_writing(root / "old"),
                                           results::ResultFolder::open_for_writing(root / "new")};
  auto given = options.given;
  given[compare::pairing_option] = results::utc_now();
  for (std::size_t side = 0; side < folders.size(); ++side) folders[side].write_run({commands[side], given});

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

compare::Comparison compare_operands(const Options& options, const CommandLine& line) {
  if (line.operands.size() != 2) {
    throw os::Error(
        fmt::format("compare takes the old build and the new one, but got {} paths. Write `caseprof compare "
                    "OLD NEW`, and "
                    "the programs' own arguments after `--`.",
                    line.operands.size()));
  }
  const std::string& before = line.operands[0];
  const std::string& after = line.operands[1];
  if (is_recorded(before) != is_recorded(after)) {
    const auto& [folder, other] = is_recorded(before) ? std::tie(before, after) : std::tie(after, before);
    throw os::Error(fmt::format(
        "cannot compare the folder {} with {}, which {}. Name two programs, or two result folders.", folder,
        other, fs::exists(other) ? "holds no results" : "does not exist"));
  }
  if (!is_recorded(before)) return run_and_compare(options, line);
  if (!line.after_separator.empty())
    throw os::Error("result folders are not run, so they take no arguments. Remove those after `--`.");
  return compare::compare_folders(before, after, options.compare.pairing.threshold,
                                  runner::name_filter(options.run.filter.value_or("")));
}

// Found out before the rounds are run, not after.
void require_folder_for(const std::optional<fs::path>& file, const fs::path& output) {
  if (!file || !file->has_parent_path() || fs::is_directory(file->parent_path())) return;
  if (fs::weakly_canonical(fs::absolute(file->parent_path())) == fs::weakly_canonical(fs::absolute(output)))
    return;
  throw os::Error(
      fmt::format("cannot write {}: its folder does not exist. Create it first.", file->string()));
}

void deliver(const fs::path& file, const std::string& text) {
  if (file == "-") return report::Terminal(STDOUT_FILENO).write(text);
  os::write_file(file, text);
}

}  // namespace

int compare_command(const Options& options, const CommandLine& line) {
  const CompareOptions& wanted = options.compare;
  require_folder_for(wanted.json, options.output);
  require_folder_for(wanted.markdown, options.output);
  const compare::Comparison comparison = compare_operands(options, line);

  // A document on standard output is not mixed with anything else.
  const report::Terminal terminal(wanted.json == "-" || wanted.markdown == "-" ? STDERR_FILENO
                                                                               : STDOUT_FILENO);
  for (const std::string& warning : report::warnings_of(comparison))
    report::Terminal(STDERR_FILENO).warn(warning);
  terminal.write(report::comparison_for_terminal(comparison, terminal));
  const auto folder = results::ResultFolder::open_for_writing(options.output);
  if (wanted.json) deliver(*wanted.json, report::comparison_as_json(comparison));
  if (wanted.markdown) deliver(*wanted.markdown, report::comparison_as_markdown(comparison));
  if (os::interrupt_latch().is_set()) return was_interrupted;
  return comparison.has_regression() ? some_failed : all_passed;
}

}  // namespace caseprof::cli
