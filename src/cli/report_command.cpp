#include "cli/report_command.hpp"

#include <fmt/core.h>

#include "report/index_page.hpp"
#include "report/phrases.hpp"
#include "report/run_printer.hpp"
#include "results/merge.hpp"

namespace caseprof::cli {

int report_command(const Options& options, const CommandLine& line) {
  std::vector<std::filesystem::path> inputs(line.operands.begin(), line.operands.end());
  inputs.insert(inputs.end(), line.after_separator.begin(), line.after_separator.end());
  if (inputs.empty()) inputs.push_back(options.output);
  const bool in_place = inputs.size() == 1 && !line.flags.contains("output");

  const results::Merge merge = results::merge_folders(inputs, in_place ? inputs.front() : options.output);
  const std::filesystem::path page = report::write_index(merge.folder);
  report::RunPrinter printer(merge.folder.path(), 0);
  for (const std::string& warning : merge.warnings) printer.warn(warning);
  report::Terminal(STDOUT_FILENO)
      .write(fmt::format("{}\n{}\n", report::counted(merge.cases, "case"), page.string()));
  return all_passed;
}

}  // namespace caseprof::cli
