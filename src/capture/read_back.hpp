#pragma once

#include <cstdint>
#include <string>

#include "capture/section_store.hpp"

namespace caseprof::capture {

// A metric's total for the functions that `function` names in any of their shorter spellings, or for the
// whole section if it is empty. Throws if the metric was not recorded.
std::int64_t read_back(const StoredSection& section, const std::string& metric, const std::string& function,
                       bool self_only);

}  // namespace caseprof::capture
