#pragma once

#include <filesystem>
#include <span>

#include "runner/finished_case.hpp"
#include "symbols/program.hpp"

namespace caseprof::runner {

// Adds the files in which the case's calls were counted.
void add_counted_code(symbols::Program& program, const FinishedCase& finished);

// As compare::check_budgets, but a limit on calls that could never be counted fails the case too.
void apply_budgets(std::span<const compare::Budget> budgets, const symbols::Program& program,
                   const std::filesystem::path& case_folder, results::CaseRecord& record);

}  // namespace caseprof::runner
