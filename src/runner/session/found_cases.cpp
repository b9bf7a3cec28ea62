#include "runner/session/found_cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/error.hpp"

namespace caseprof::runner::session {

std::vector<const SelectedCase*> FoundCases::choose(suites::SessionListing listing,
                                                    std::vector<results::CaseId>& added) {
  if (listing.cases.empty())
    throw os::Error(fmt::format("{} found no tests. Check the paths and filters in its own arguments.",
                                shared_.suite->framework()));
  shared_.program = listing.program;
  is_complete_ = !listing.is_filtered && !options_.filter && !options_.shard;
  std::vector<SelectedCase> all;
  for (suites::Case& listed : listing.cases) {
    results::CaseId id{shared_.id.suite, listed.id.name, listed.id.occurrence};
    all.push_back({shared_.suite, std::move(listed), std::move(id), listing.program});
  }
  std::vector<const SelectedCase*> answers(all.size());
  for (const std::size_t index : choose_cases(all, options_)) {
    const auto [entry, is_new] = chosen_.try_emplace(all[index].id, all[index]);
    if (is_new) added.push_back(entry->first);
    answers[index] = &entry->second;
  }
  return answers;
}

results::Renewal FoundCases::renewal() const {
  const bool all_ran =
      std::ranges::all_of(chosen_, [this](const auto& entry) { return stored_.contains(entry.first); });
  return {.suite = shared_.id.suite,
          .program = shared_.program,
          .frameworks = {std::string(shared_.suite->framework())},
          .cases = stored_,
          .is_whole = is_complete_ && all_ran};
}

}  // namespace caseprof::runner::session
