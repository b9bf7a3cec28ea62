#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "os/error.hpp"
#include "revisions/git.hpp"
#include "runner/paired_run.hpp"

namespace caseprof::revisions {

class DoesNotBuild : public os::Error {
 public:
  DoesNotBuild(const Commit& commit, std::string how, const std::string& output);

  std::string reason;  // in a few words
};

// Builds each revision from scratch in a checkout of its own, since a build's rules may miss a change. The
// latest few are kept for further steps. All go with it, or when caseprof is killed.
class Builds {
 public:
  using OnProgress = std::function<void(const std::string&)>;

  // `program` and its arguments are as they would be typed at the root of a checkout.
  Builds(Repository& repository, std::string build_command, std::vector<std::string> program,
         OnProgress on_progress);

  // It lasts while no more than `most_kept` others are asked for. Throws DoesNotBuild.
  runner::Build of(const Commit& commit);
  // For a path in one of the checkouts, the path in the repository.
  std::string in_repository(const std::string& path) const;
  void name_repository_files(compare::Comparison& comparison) const;

  static constexpr std::size_t most_kept = 7;

 private:
  struct Built {
    std::string hash;
    runner::Build build;
  };

  runner::Build build(const Commit& commit, const std::filesystem::path& folder);

  Repository& repository_;
  std::string build_command_;
  std::vector<std::string> program_;
  OnProgress on_progress_;
  process::TemporaryFolder folder_;
  std::filesystem::path real_folder_ = std::filesystem::canonical(folder_.path());
  process::Keeper keeper_;
  std::list<Built> built_;  // the latest used first
  std::map<std::string, DoesNotBuild> failures_;
  std::size_t checkouts_ = 0;
};

}  // namespace caseprof::revisions
