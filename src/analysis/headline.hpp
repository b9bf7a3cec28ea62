#pragma once

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::analysis {

// Fills in what the summary says of the profile's default metric: its total, and the program's own functions
// that cost most. The hottest is left out if it rests on so few samples that it may be chance.
void summarize(const profile::Profile& profile, const profile::Profile& own,
               results::ProfileSummary& summary);

// The profile that best tells why the case took its time: the first with a hottest function, or for a case
// that mostly waits, one that sees waiting. Null if there is none.
const results::ProfileSummary* leading_profile(const results::CaseRecord& record);

}  // namespace caseprof::analysis
