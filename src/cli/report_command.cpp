#include "cli/report_command.hpp"

#include <fmt/format.h>

#include "report/comparison_page.hpp"
#include "report/index_page.hpp"
#include "report/phrases.hpp"
#include "report/run_printer.hpp"
#include "results/merge.hpp"
#include "text/quantity.hpp"

namespace caseprof::cli {

int report_command(const Settings& settings, const CommandLine& line) {
  const auto options = read_options<ReportOptions>(settings, for_report);
  const std::vector<std::string> operands = line.all_operands();
  std::vector<std::filesystem::path> inputs(operands.begin(), operands.end());
  if (inputs.empty()) inputs.push_back(options.output);
  const bool in_place = inputs.size() == 1 && !line.flags.contains("output");

  const results::Merge merge = results::merge_folders(inputs, in_place ? inputs.front() : options.output);
  // A folder that only `compare` has written to has the comparison as its index.
  std::filesystem::path page = merge.folder.path() / report::comparison_page_name;
  if (merge.cases > 0 || !std::filesystem::exists(page)) page = report::write_index(merge.folder);
  report::RunPrinter printer(merge.folder.path(), 0);
  for (const std::string& warning : merge.warnings) printer.warn(warning);
  report::Terminal(STDOUT_FILENO)
      .write(fmt::format("{}\n{}\n", text::counted(merge.cases, "case"), page.string()));
  return all_passed;
}

}  // namespace caseprof::cli
