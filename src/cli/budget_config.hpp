#pragma once

#include <string_view>
#include <vector>

#include "compare/budgets.hpp"

namespace caseprof::cli {

inline constexpr std::string_view budget_key = "budget";

// One for each limit in the [[budget]] tables of caseprof.toml.
std::vector<compare::Budget> read_budgets();

}  // namespace caseprof::cli
