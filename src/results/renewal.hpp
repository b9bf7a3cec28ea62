#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>

#include "results/result_folder.hpp"

// Which earlier results a finished run makes obsolete.
namespace caseprof::results {

// One suite, as a run that was not cut short has stored it.
struct Renewal {
  std::string suite;
  std::string program;
  std::set<std::string, std::less<>> frameworks;
  std::set<CaseId> cases;
  bool is_whole = false;   // whether it lists no other case
  bool is_shared = false;  // whether other programs, or copies of this one, may add to it

  // Whether this is a result of that suite, and is now replaced or no longer listed.
  bool supersedes(const CaseRecord& earlier) const;
};

// After the run that was begun in the folder. Removes what it superseded and nothing that finished meanwhile,
// and returns the number of cases that are no longer listed. Other programs' suites of these names are set
// aside.
std::size_t remove_superseded(const ResultFolder& folder, std::span<const Renewal> renewals);

}  // namespace caseprof::results
