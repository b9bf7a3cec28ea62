#include "revisions/git.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/text.hpp"
#include "process/run_to_end.hpp"

namespace caseprof::revisions {

os::Command apart_from_repository(os::Command command) {
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"})
    command.environment[name] = std::nullopt;
  return command;
}

std::string Git::output(const std::filesystem::path& folder, const Words& arguments) {
  const auto printed = scratch_.path() / "output";
  const auto errors = scratch_.path() / "errors";
  os::Command command{{"/bin/sh", "-c", R"(exec "$@" >"$0")", printed, os::find_executable("git"), "-c",
                       "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"},
                      {{"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_TERMINAL_PROMPT", "0"}, {"TZ", "UTC"}},
                      folder};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  if (process::run_to_end(keeper_, apart_from_repository(std::move(command)), errors).succeeded())
    return os::read_file(printed);
  throw os::Error(
      fmt::format("`git {}` failed: {}", fmt::join(arguments, " "), os::trim(os::read_tail(errors, 1000))));
}

std::string Git::line(const std::filesystem::path& folder, const Words& arguments) {
  std::string text = output(folder, arguments);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

Git::Words Git::items(const std::filesystem::path& folder, const Words& arguments, char separator) {
  Words found;
  std::istringstream text(output(folder, arguments));
  for (std::string item; std::getline(text, item, separator);) found.push_back(item);
  return found;
}

bool Git::succeeds(const std::filesystem::path& folder, const Words& arguments) {
  try {
    output(folder, arguments);
    return true;
  } catch (const os::Error&) {
    return false;
  }
}

Repository::Repository() {
  try {
    root_ = git_.line({}, {"rev-parse", "--show-toplevel"});
  } catch (const os::Error& error) {
    throw os::Error(
        fmt::format("--revisions needs git, and must be run within a repository. {}", error.what()));
  }
}

std::vector<Commit> Repository::described(Git::Words revisions) {
  revisions.insert(revisions.begin(), {"log", "-z", "--no-show-signature", "--encoding=UTF-8",
                                       "--date=format-local:%FT%TZ", "--format=%H%n%P%n%cd%n%s"});
  revisions.emplace_back("--");
  std::vector<Commit> commits;
  for (const std::string& item : git_.items(root_, revisions, '\0')) {
    Commit& commit = commits.emplace_back();
    std::istringstream lines(item);
    for (std::string* field : {&commit.hash, &commit.parent, &commit.date, &commit.subject})
      std::getline(lines, *field);
    commit.parent = commit.parent.substr(0, commit.parent.find(' '));
  }
  return commits;
}

Commit Repository::resolved(const std::string& name) {
  try {
    return described(
               {"-1", git_.line(root_, {"rev-parse", "--verify", "--end-of-options", name + "^{commit}"})})
        .at(0);
  } catch (const os::Error&) {
    throw os::Error(fmt::format(
        "'{}' is no commit of the repository in {}. Check its name; in a shallow clone, fetch it first.",
        name, root_.string()));
  }
}

Range Repository::range(const std::string& text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) {
    throw os::Error(fmt::format(
        "--revisions is '{0}', but must be a range. Write {0}..HEAD, or {0}.. to end at the working tree.",
        text));
  }
  const bool starts_at_base = text.compare(dots, 3, "...") == 0;
  const std::string end = text.substr(dots + (starts_at_base ? 3 : 2));
  Range range{resolved(dots == 0 ? "HEAD" : text.substr(0, dots)), resolved(end.empty() ? "HEAD" : end)};
  if (starts_at_base) {
    const Git::Words question{"merge-base", range.from.hash, range.to.hash};
    if (!git_.succeeds(root_, question))
      throw os::Error(fmt::format(
          "the ends of {} have no common ancestor. In a shallow clone, fetch more of the history.", text));
    range.from = resolved(git_.line(root_, question));
  }
  if (end.empty()) range.to = {.parent = range.to.hash};
  return range;
}

std::vector<Commit> Repository::commits_of(const Range& range) {
  const std::string& last = range.to.is_working_tree() ? range.to.parent : range.to.hash;
  if (!git_.succeeds(root_, {"merge-base", "--is-ancestor", range.from.hash, last})) {
    throw os::Error(
        fmt::format("{} does not lead to {}. Put the earlier one first, or write three dots to start at "
                    "their merge base.",
                    range.from.short_name(), range.to.short_name()));
  }
  std::vector<Commit> commits = described({"--first-parent", "--reverse", range.from.hash + ".." + last});
  commits.insert(commits.begin(), range.from);
  if (range.to.is_working_tree()) commits.push_back(range.to);
  return commits;
}

}  // namespace caseprof::revisions
