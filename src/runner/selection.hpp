#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/caller.hpp"
#include "results/renewal.hpp"
#include "suites/suite.hpp"

namespace caseprof::runner {

struct Shard {
  std::size_t number = 1;  // from 1
  std::size_t count = 1;
};

struct SelectionOptions {
  std::string framework = "auto";
  std::optional<std::string> filter;
  std::optional<Shard> shard;
  bool splits_programs = false;  // that a build folder's tests run
};

// How the commands that lead to a listing are run.
struct Lister {
  suites::RunCommand run;
  suites::RunCommand build;
  std::filesystem::path directory;  // empty for the current one
};

// A session lists its cases as it runs, unless they are wanted before.
enum class Sessions : bool { run_once, listed_first };

struct SelectedCase {
  const suites::Suite* suite;
  suites::Case listed;
  results::CaseId id;  // as it is stored, and unique in the selection
  std::string program;
  std::chrono::nanoseconds listing_time{};  // of its program's quickest start for that
};

struct Selection {
  std::vector<std::unique_ptr<suites::Suite>> suites;
  std::vector<SelectedCase> cases;   // in listing order; none only for a shard
  bool is_complete = true;           // whether the suites list no others
  std::vector<std::string> sources;  // of the sessions that were listed
  std::vector<std::string> omissions;
  bool has_several_suites = false;  // before any were filtered out

  // One for each suite, as if all its cases had been stored.
  std::vector<results::Renewal> renewals() const;
};

// The chosen cases of each command, with the fixtures that they need. Throws if nothing is chosen. A session
// that is not listed has only its shared case.
Selection select_cases(const std::vector<std::vector<std::string>>& commands, const SelectionOptions& options,
                       const capture::Caller& caller, const Lister& lister, Sessions sessions);

// The indices of those that the filter and the shard choose, with the fixtures that they need. Throws if the
// filter matches none.
std::set<std::size_t> choose_cases(const std::vector<SelectedCase>& all, const SelectionOptions& options);

// What a session does for all of its tests. Each shard has its own.
suites::Case shared_case_of(const suites::Suite& suite, const std::optional<Shard>& shard = {});

// One command for each distinct program or build folder.
std::vector<std::vector<std::string>> commands_of_suites(const std::vector<std::string>& paths);

}  // namespace caseprof::runner
