#pragma once

#include <filesystem>

#include "revisions/git.hpp"

namespace caseprof::revisions {

// Makes `folder` a repository of its own with that commit's files, or with those of the working tree that git
// does not ignore. It borrows the objects of the one at `source`, which never learns of it.
void check_out(Git& git, const std::filesystem::path& source, const Commit& commit,
               const std::filesystem::path& folder);

}  // namespace caseprof::revisions
