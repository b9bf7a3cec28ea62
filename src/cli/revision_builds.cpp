#include "cli/revision_builds.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "report/terminal.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {
namespace {

std::vector<std::string> program_to_build(const RevisionOptions& options, const CommandLine& line) {
  constexpr std::string_view example = "as in `--revisions main..HEAD --build 'make bench' ./bench`";
  if (!options.revisions || !options.build)
    throw os::Error(fmt::format("--{} is missing. Give the commits, how to build one and the program, {}.",
                                options.revisions ? "build" : "revisions", example));
  if (line.operands.size() != 1 || line.operands.front().empty()) {
    throw os::Error(
        fmt::format("--revisions takes one program, but got {}. Give its path from the root of the "
                    "repository, {}, and its own arguments after `--`.",
                    line.operands.size(), example));
  }
  return line.all_operands();
}

}  // namespace

RevisionBuilds::RevisionBuilds(const RevisionOptions& options, const CommandLine& line)
    : program(program_to_build(options, line)),
      range(repository.range(options.revisions.value_or(""))),
      builds(repository, options.build.value_or(""), program, [](const std::string& words) {
        report::Terminal(STDERR_FILENO).write(text::printable(words) + '\n');
      }) {}

void count_allocations_by_default(const std::map<std::string, std::string>& given, capture::Choice& choice) {
  if (!given.contains("count")) choice.settings.counted.allocations = true;
}

}  // namespace caseprof::cli
