#pragma once

#include <string>

#include "results/notice.hpp"

namespace caseprof::results {

// For a result that has `warnings` but no `notices`. The sentence stays as it is.
Notice notice_of_old_warning(std::string sentence);

}  // namespace caseprof::results
