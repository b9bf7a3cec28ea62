#include "cli/findings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/comparison_page.hpp"
#include "report/comparison_phrases.hpp"
#include "report/comparison_text.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {

namespace fs = std::filesystem;

void require_findings_folders(const CompareOptions& options) {
  for (const std::optional<fs::path>& file : {options.json, options.markdown}) {
    if (!file || !file->has_parent_path() || fs::is_directory(file->parent_path())) continue;
    if (fs::weakly_canonical(fs::absolute(file->parent_path())) ==
        fs::weakly_canonical(fs::absolute(options.output)))
      continue;
    throw os::Error(
        fmt::format("cannot write {}: its folder does not exist. Create it first.", file->string()));
  }
}

report::Terminal terminal_for(const Findings& findings) {
  return report::Terminal(findings.json == "-" || findings.markdown == "-" ? STDERR_FILENO : STDOUT_FILENO);
}

void deliver(const fs::path& file, const std::string& text) {
  if (file == "-") return report::Terminal(STDOUT_FILENO).write_whole(text);
  os::write_file(file, text);
}

fs::path show_comparison(const Compared& compared, const report::Terminal& terminal) {
  for (const std::string& warning : report::warnings_of(compared.comparison))
    report::Terminal(STDERR_FILENO).warn(warning);
  terminal.write(report::comparison_for_terminal(compared.comparison, terminal));
  if (!compared.note.empty()) terminal.write(text::printable(compared.note) + '\n');
  return report::write_comparison_page(compared.comparison,
                                       results::ResultFolder::open_for_writing(compared.output));
}

ExitStatus status_of(const compare::Comparison& comparison, FailOn fail_on) {
  if (os::interrupt_latch().is_set()) return was_interrupted;
  if (!comparison.is_meaningful()) {
    throw os::Error(
        "nothing was compared, as no case passed in both builds. The table has the reasons; `caseprof run` "
        "shows a case's output.");
  }
  if (comparison.has_regression()) return some_failed;
  const bool is_met = (fail_on >= FailOn::suspect && comparison.has_suspect()) ||
                      (fail_on == FailOn::undecided && comparison.has_undecided());
  return is_met ? not_proven : all_passed;
}

}  // namespace caseprof::cli
