#pragma once

#include "results/case_record.hpp"

// What release 0.1.0 did not store is worked out here as its results are read, from the names that it used.
namespace caseprof::results {

// For a result that has `warnings` but no `notices`. The sentence stays as it is.
Notice notice_of_old_warning(std::string sentence);

// The case's facts, and the meanings of its metrics and figures.
void supply_facts(CaseRecord& record);

}  // namespace caseprof::results
