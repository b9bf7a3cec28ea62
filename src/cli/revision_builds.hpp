#pragma once

#include "cli/command_line.hpp"
#include "revisions/builds.hpp"

namespace caseprof::cli {

// What `compare --revisions`, `bisect` and `history` start from. Throws if the command line lacks a part.
struct RevisionBuilds {
  RevisionBuilds(const RevisionOptions& options, const CommandLine& line);

  std::vector<std::string> program;  // with its arguments
  revisions::Repository repository;
  revisions::Range range;
  revisions::Builds builds;
};

// An added allocation costs too few instructions to show, so these commands count them unless told what to.
void count_allocations_by_default(const std::map<std::string, std::string>& given, capture::Choice& choice);

}  // namespace caseprof::cli
