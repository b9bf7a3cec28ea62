#include "cli/compare_command.hpp"

#include <fmt/core.h>

#include "cli/compare_sides.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_page.hpp"
#include "report/comparison_phrases.hpp"
#include "report/comparison_text.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

// Found out before the rounds are run, not after.
void require_folder_for(const std::optional<fs::path>& file, const fs::path& output) {
  if (!file || !file->has_parent_path() || fs::is_directory(file->parent_path())) return;
  if (fs::weakly_canonical(fs::absolute(file->parent_path())) == fs::weakly_canonical(fs::absolute(output)))
    return;
  throw os::Error(
      fmt::format("cannot write {}: its folder does not exist. Create it first.", file->string()));
}

void deliver(const fs::path& file, const std::string& text) {
  if (file == "-") return report::Terminal(STDOUT_FILENO).write_whole(text);
  os::write_file(file, text);
}

}  // namespace

int compare_command(const Settings& settings, const CommandLine& line) {
  const auto options = read_options<CompareOptions>(settings, for_compare);
  require_folder_for(options.json, options.output);
  require_folder_for(options.markdown, options.output);
  const auto [comparison, output, note] = compare_operands(options, settings, line);

  // A document on standard output is not mixed with anything else.
  const report::Terminal terminal(options.json == "-" || options.markdown == "-" ? STDERR_FILENO
                                                                                 : STDOUT_FILENO);
  for (const std::string& warning : report::warnings_of(comparison))
    report::Terminal(STDERR_FILENO).warn(warning);
  terminal.write(report::comparison_for_terminal(comparison, terminal));
  const auto folder = results::ResultFolder::open_for_writing(output);
  if (options.json) deliver(*options.json, report::comparison_as_json(comparison));
  if (options.markdown) deliver(*options.markdown, report::comparison_as_markdown(comparison));
  const fs::path page = report::write_comparison_page(comparison, folder);
  if (!note.empty()) terminal.write(text::printable(note) + '\n');
  terminal.write(fmt::format("Open {}\n", text::printable(page.string())));
  if (os::interrupt_latch().is_set()) return was_interrupted;
  return comparison.has_regression() ? some_failed : all_passed;
}

}  // namespace caseprof::cli
