#include "cli/top_command.hpp"

#include "analysis/own_code.hpp"
#include "cli/profile_input.hpp"
#include "os/error.hpp"
#include "profile/thread_groups.hpp"
#include "report/terminal.hpp"
#include "report/top_text.hpp"

namespace caseprof::cli {

int top_command(const Settings& settings, const CommandLine& line) {
  const auto options = read_options<TopOptions>(settings, for_top);
  const std::vector<std::string> paths = line.all_operands();
  if (paths.size() > 1)
    throw os::Error("top takes one file or folder. To add up several, merge them with `caseprof report`.");
  const bool main_thread_only =
      options.given.contains("threads") ? options.current_thread_only : !options.tree && !options.callers;
  auto [profile, title, caveats] =
      load_profile_input(paths.empty() ? options.output.string() : paths.front(), InputChoice(options),
                         Differences::split, main_thread_only ? Threads::measured : Threads::all);
  if (main_thread_only && profile::is_viewed_by_thread(profile))
    profile.notes.emplace_back("Only the main thread is counted here; --threads all adds the others.");
  // Who calls a function, and what it calls, is a question about every frame.
  std::optional<profile::Profile> own;
  if (!options.given.contains("builtins") && (options.tree || !options.callers)) {
    own = analysis::own_view_of(profile);
    profile.notes.emplace_back(
        "Self costs include the libraries and the kernel; --builtins show lists those too.");
  }
  const report::Terminal terminal(STDOUT_FILENO);
  const report::TopLayout layout{options.limit, terminal.columns().value_or(0)};
  std::string text = report::top_heading(profile, title);
  if (options.tree) text += '\n' + report::top_tree(own ? *own : profile, layout);
  if (options.callers) text += '\n' + report::top_neighbours(profile, *options.callers, layout);
  if (!options.tree && !options.callers)
    text += '\n' + report::top_functions(own ? *own : profile, options.by_inclusive, layout);
  terminal.write_whole(text);
  return all_passed;
}

}  // namespace caseprof::cli
