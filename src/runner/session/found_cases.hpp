#pragma once

#include <map>
#include <set>

#include "runner/selection.hpp"

namespace caseprof::runner::session {

// The cases of a session that is not listed beforehand, as they become known.
class FoundCases {
 public:
  FoundCases(SelectedCase shared, SelectionOptions options)
      : shared_(std::move(shared)), options_(std::move(options)) {}

  const SelectedCase& shared() const { return shared_; }
  const std::map<results::CaseId, SelectedCase>& chosen() const { return chosen_; }
  // Whether the session has no others.
  bool is_complete() const { return is_complete_; }

  // As Plan::choose. Adds the ids of those that are new to `added`. Throws if there are none, or the filter
  // matches none.
  std::vector<const SelectedCase*> choose(suites::SessionListing listing,
                                          std::vector<results::CaseId>& added);
  void note_stored(const results::CaseId& id) { stored_.insert(id); }
  results::Renewal renewal() const;

 private:
  SelectedCase shared_;
  SelectionOptions options_;
  std::map<results::CaseId, SelectedCase> chosen_;
  std::set<results::CaseId> stored_;
  bool is_complete_ = false;
};

}  // namespace caseprof::runner::session
