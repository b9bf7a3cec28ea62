#include "cli/top_command.hpp"

#include "cli/profile_input.hpp"
#include "os/error.hpp"
#include "report/terminal.hpp"
#include "report/top_text.hpp"

namespace caseprof::cli {

int top_command(const Options& options, const CommandLine& line) {
  const std::vector<std::string> paths = line.all_operands();
  if (paths.size() > 1)
    throw os::Error("top takes one file or folder. To add up several, merge them with `caseprof report`.");
  const auto [profile, title] = load_profile_input(paths.empty() ? options.output.string() : paths.front(),
                                                   options, Differences::split);
  const ViewOptions& view = options.view;
  const report::Terminal terminal(STDOUT_FILENO);
  const report::TopLayout layout{view.limit, terminal.columns().value_or(0)};
  std::string text = report::top_heading(profile, title);
  if (view.tree) text += '\n' + report::top_tree(profile, layout);
  if (view.callers) text += '\n' + report::top_neighbours(profile, *view.callers, layout);
  if (!view.tree && !view.callers) text += '\n' + report::top_functions(profile, view.by_inclusive, layout);
  terminal.write_whole(text);
  return all_passed;
}

}  // namespace caseprof::cli
