#include "cli/compare_command.hpp"

#include <fmt/format.h>

#include "cli/compare_sides.hpp"
#include "cli/findings.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {

int compare_command(const Settings& settings, const CommandLine& line) {
  const auto options = read_options<CompareOptions>(settings, for_compare);
  require_findings_folders(options);
  const Compared compared = compare_operands(options, settings, line);
  const report::Terminal terminal = terminal_for(options);
  const std::filesystem::path page = show_comparison(compared, terminal);
  if (options.json) deliver(*options.json, report::comparison_as_json(compared.comparison));
  if (options.markdown) deliver(*options.markdown, report::comparison_as_markdown(compared.comparison));
  terminal.write(fmt::format("Open {}\n", text::printable(page.string())));
  return status_of(compared.comparison, options.fail_on);
}

}  // namespace caseprof::cli
