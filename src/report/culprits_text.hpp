#pragma once

#include <string>
#include <vector>

#include "revisions/bisect.hpp"
#include "revisions/commit.hpp"

namespace caseprof::report {

// The regressions that one commit brought through one function.
struct Blame {
  revisions::Commit commit;
  std::vector<revisions::Commit> doubtful;
  std::optional<compare::Cause> cause;
  std::string changed_lines;
  std::vector<revisions::Culprit> culprits;
};

struct Bisection {
  std::vector<Blame> blames;
  std::vector<std::pair<revisions::Commit, std::string>> skipped;  // with the reasons
};

// Printable.
std::string bisection_for_terminal(const Bisection& bisection);
std::string bisection_as_json(const Bisection& bisection);

}  // namespace caseprof::report
