#include "cli/top_command.hpp"

#include "analysis/own_code.hpp"
#include "cli/profile_input.hpp"
#include "os/error.hpp"
#include "profile/thread_groups.hpp"
#include "report/terminal.hpp"
#include "report/top_text.hpp"

namespace caseprof::cli {

int top_command(const Options& options, const CommandLine& line) {
  const std::vector<std::string> paths = line.all_operands();
  if (paths.size() > 1)
    throw os::Error("top takes one file or folder. To add up several, merge them with `caseprof report`.");
  const ViewOptions& view = options.view;
  const bool main_thread_only = options.given.contains("threads")
                                    ? options.run.cases.choice.current_thread_only
                                    : !view.tree && !view.callers;
  auto [profile, title, caveats] =
      load_profile_input(paths.empty() ? options.output.string() : paths.front(), options, Differences::split,
                         main_thread_only ? Threads::measured : Threads::all);
  if (main_thread_only && profile::is_viewed_by_thread(profile))
    profile.notes.emplace_back("Only the main thread is counted here; --threads all adds the others.");
  // Who calls a function, and what it calls, is a question about every frame.
  std::optional<profile::Profile> own;
  if (!options.given.contains("builtins") && (view.tree || !view.callers)) {
    own = analysis::own_code_of(analysis::without_foreign_calls(profile), analysis::Waits::named);
    profile.notes.emplace_back(
        "Self costs include the libraries and the kernel; --builtins show lists those too.");
  }
  const report::Terminal terminal(STDOUT_FILENO);
  const report::TopLayout layout{view.limit, terminal.columns().value_or(0)};
  std::string text = report::top_heading(profile, title);
  if (view.tree) text += '\n' + report::top_tree(own ? *own : profile, layout);
  if (view.callers) text += '\n' + report::top_neighbours(profile, *view.callers, layout);
  if (!view.tree && !view.callers)
    text += '\n' + report::top_functions(own ? *own : profile, view.by_inclusive, layout);
  terminal.write_whole(text);
  return all_passed;
}

}  // namespace caseprof::cli
