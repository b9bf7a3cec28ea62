#include "cli/compare_sides.hpp"

#include <fmt/format.h>

#include "cli/profile_input.hpp"
#include "cli/revision_builds.hpp"
#include "compare/folders.hpp"
#include "compare/profiles.hpp"
#include "os/error.hpp"
#include "os/program_file.hpp"
#include "runner/name_filter.hpp"
#include "suites/suite.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

enum class SideKind : std::uint8_t { program, results, profile };

SideKind kind_of(const std::string& path) {
  if (path == "-") return SideKind::profile;
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) {
    try {
      os::find_executable(path);
    } catch (const os::Error&) {
      throw os::Error(fmt::format(
          "cannot compare {}: it does not exist. Name a program, a result folder or a profile.", path));
    }
    return SideKind::program;
  }
  if (fs::is_directory(status)) return suites::is_build_folder(path) ? SideKind::program : SideKind::results;
  return fs::is_regular_file(status) && os::starts_like_program(path) ? SideKind::program : SideKind::profile;
}

Compared compare_programs(const CompareOptions& options, const Settings& settings, const CommandLine& line) {
  runner::PairedRun::Builds builds;
  for (std::size_t side = 0; side < builds.size(); ++side) {
    const std::string& path = line.operands[side];
    std::vector<std::string>& command = builds[side].command;
    command = fs::exists(path) ? runner::commands_of_suites({path}).front() : std::vector{path};
    command.insert(command.end(), line.after_separator.begin(), line.after_separator.end());
  }
  Compared compared = run_and_compare(options, settings, builds);
  compared.comparison.before = line.operands[0];
  compared.comparison.after = line.operands[1];
  return compared;
}

}  // namespace

Compared compare_operands(const CompareOptions& options, const Settings& settings, const CommandLine& line) {
  // Two operands outrank the revisions of a variable or of caseprof.toml.
  if (line.flags.contains("revisions") || line.flags.contains("build") ||
      (options.revisions && line.operands.size() == 1)) {
    RevisionBuilds from(options, line);
    return compare_commits(options, settings, from.builds, from.range);
  }
  if (line.operands.size() != 2) {
    throw os::Error(
        fmt::format("compare takes the old build and the new one, but got {} path(s). Write `caseprof "
                    "compare OLD NEW`, and "
                    "the programs' own arguments after `--`.",
                    line.operands.size()));
  }
  const std::string& before = line.operands[0];
  const std::string& after = line.operands[1];
  const SideKind then = kind_of(before);
  const SideKind now = kind_of(after);
  if ((then == SideKind::program) != (now == SideKind::program)) {
    const auto& [program, other] =
        then == SideKind::program ? std::tie(before, after) : std::tie(after, before);
    throw os::Error(fmt::format(
        "cannot compare the program {0} with the results in {1}. Name two programs, or first record {0} with "
        "`caseprof run --repeat 10`.",
        program, other));
  }
  if (then == SideKind::program) return compare_programs(options, settings, line);
  if (!line.after_separator.empty())
    throw os::Error("results are not run, so they take no arguments. Remove those after `--`.");
  const double threshold = options.threshold;
  if (then == SideKind::results && now == SideKind::results)
    return {
        compare::compare_folders(before, after, threshold, runner::name_filter(options.filter.value_or(""))),
        options.output};
  profile::Profile old_profile = load_profile_input(before, InputChoice(options)).profile;
  return {
      compare::compare_profiles(std::move(old_profile), before,
                                load_profile_input(after, InputChoice(options)).profile, after, threshold),
      options.output};
}

}  // namespace caseprof::cli
