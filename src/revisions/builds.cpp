#include "revisions/builds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/files.hpp"
#include "process/run_to_end.hpp"
#include "revisions/checkout.hpp"
#include "suites/framework.hpp"

namespace caseprof::revisions {

namespace fs = std::filesystem;

DoesNotBuild::DoesNotBuild(const Commit& commit, std::string how, const std::string& output)
    : Error(fmt::format("{} does not build: {}.{}{}", commit.title(), how,
                        output.empty() ? "" : " Its output ended:\n", output)),
      reason(std::move(how)) {}

Builds::Builds(Repository& repository, std::string build_command, std::vector<std::string> program,
               OnProgress on_progress)
    : repository_(repository),
      build_command_(std::move(build_command)),
      program_(std::move(program)),
      on_progress_(std::move(on_progress)) {
  const fs::path given = fs::path(program_.front()).lexically_normal();
  if (*given.begin() == ".." ||
      (given.is_absolute() && *given.lexically_relative(repository.root()).begin() != "..")) {
    throw os::Error(fmt::format(
        "{} would be the same file for every revision. Give its path from the root of the repository.",
        program_.front()));
  }
}

runner::Build Builds::build(const Commit& commit, const fs::path& folder) {
  check_out(repository_.git(), repository_.root(), commit, folder);
  const fs::path log = real_folder_ / "build.log";
  const os::Command command{{"/bin/sh", "-c", build_command_}, {{"PWD", folder}}, folder};
  if (const os::Exit exit = process::run_to_end(keeper_, apart_from_repository(command), log);
      !exit.succeeded())
    throw DoesNotBuild(commit, "--build ended with " + os::describe(exit), suites::output_tail(log));

  runner::Build made{program_, folder, (repository_.root() / program_.front()).lexically_normal(),
                     repository_.root()};
  std::string& program = made.command.front();
  if (fs::exists(folder / program)) {
    program = (folder / program).lexically_normal();
    return made;
  }
  try {
    if (program.find('/') == std::string::npos && !os::find_executable(program).empty()) return made;
  } catch (const os::Error&) {
    // Not a tool in PATH either.
  }
  throw DoesNotBuild(commit, fmt::format("--build made no {}", program), suites::output_tail(log));
}

runner::Build Builds::of(const Commit& commit) {
  if (const auto failure = failures_.find(commit.hash); failure != failures_.end()) throw failure->second;
  if (const auto known = std::ranges::find(built_, commit.hash, &Built::hash); known != built_.end()) {
    built_.splice(built_.begin(), built_, known);
    return known->build;
  }
  std::error_code left_to_the_end;
  if (built_.size() > most_kept) {
    fs::remove_all(built_.back().build.directory.parent_path(), left_to_the_end);
    built_.pop_back();
  }
  on_progress_("Building " + commit.title());
  // Paths of one length move nothing in a program's memory, and the last part may be a suite's name.
  const fs::path folder = real_folder_ / fmt::format("{:04}", ++checkouts_) / repository_.root().filename();
  try {
    return built_.emplace_front(Built{commit.hash, build(commit, folder)}).build;
  } catch (const DoesNotBuild& failure) {
    failures_.emplace(commit.hash, failure);
    fs::remove_all(folder.parent_path(), left_to_the_end);
    throw;
  }
}

std::string Builds::in_repository(const std::string& path) const {
  const fs::path within = fs::path(path).lexically_normal().lexically_relative(real_folder_);
  if (std::distance(within.begin(), within.end()) < 3 || *within.begin() == "..") return path;
  return within.lexically_relative(*within.begin() / *std::next(within.begin()));
}

void Builds::name_repository_files(compare::Comparison& comparison) const {
  for (compare::CaseChange& change : comparison.cases) {
    for (compare::MetricChange& metric : change.metrics) {
      for (std::optional<compare::Cause>* cause : {&metric.cause, &metric.likeliest}) {
        if (*cause) (*cause)->file = in_repository((*cause)->file);
      }
    }
  }
}

}  // namespace caseprof::revisions
