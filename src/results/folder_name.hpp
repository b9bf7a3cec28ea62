#pragma once

#include <string>

#include "results/case_record.hpp"

// These rules are part of the stored format; docs/results.md states them.
namespace caseprof::results {

// The name of a case's folder: "sort_test@Sort.Large", "bench@BM_Sort+1024", or "load" without a suite.
// An id that cannot be spelled like that gets its hashed name.
std::string folder_name(const CaseId& id);

// The readable part of the id, then "~" and a hash of all of it. Also where a case goes if another has its
// plain name, as happens on a file system that ignores letter case.
std::string hashed_folder_name(const CaseId& id);

}  // namespace caseprof::results
