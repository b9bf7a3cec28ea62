#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "process/keeper.hpp"
#include "process/temporary_folder.hpp"
#include "revisions/commit.hpp"

namespace caseprof::revisions {

// Takes from a command the variables by which git would find the user's repository from anywhere.
os::Command apart_from_repository(os::Command command);

// Runs git. All throw os::Interrupted.
class Git {
 public:
  using Words = std::vector<std::string>;

  // Its standard output, in `folder`. Throws, with what it said, if it fails.
  std::string output(const std::filesystem::path& folder, const Words& arguments);
  // Without the end of its last line.
  std::string line(const std::filesystem::path& folder, const Words& arguments);
  // For a command whose items end in `separator`.
  Words items(const std::filesystem::path& folder, const Words& arguments, char separator);
  bool succeeds(const std::filesystem::path& folder, const Words& arguments);

 private:
  process::TemporaryFolder scratch_;
  process::Keeper keeper_;
};

struct Range {
  Commit from;
  Commit to;
};

// The repository around the current folder, which is only ever read.
class Repository {
 public:
  // Throws if there is none.
  Repository();

  const std::filesystem::path& root() const { return root_; }
  Git& git() { return git_; }

  // "A..B"; "A.." ends at the working tree, and "A...B" starts at their merge base.
  Range range(const std::string& text);
  // From its start to its end, by first parents. Throws unless the one leads to the other.
  std::vector<Commit> commits_of(const Range& range);

 private:
  std::vector<Commit> described(Git::Words revisions);
  Commit resolved(const std::string& name);

  Git git_;
  std::filesystem::path root_;
};

}  // namespace caseprof::revisions
