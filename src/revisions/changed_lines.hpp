#pragma once

#include <optional>
#include <string>

#include "compare/comparison.hpp"
#include "revisions/git.hpp"

namespace caseprof::revisions {

// As a diff: what the commit changed in and around the cause, whose file is a path in the repository. If it
// changed nothing there, the start of all that it did change.
std::string changed_lines(Repository& repository, const Commit& commit,
                          const std::optional<compare::Cause>& cause);

}  // namespace caseprof::revisions
