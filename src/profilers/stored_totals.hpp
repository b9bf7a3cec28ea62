#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "profilers/round_sum.hpp"

// Percentiles do not add up, so a profiler that reports them also stores the totals behind them, in a layout
// of its own, for the sum of the rounds.
namespace caseprof::profilers {

void store_totals(const std::filesystem::path& case_folder, const std::string& profiler,
                  const nlohmann::json& totals);

// Throws, naming the file, if one cannot be read.
void for_stored_totals(const RoundSum& sum, const std::function<void(const nlohmann::json&)>& add);

}  // namespace caseprof::profilers
