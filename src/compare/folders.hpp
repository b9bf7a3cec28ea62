#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "compare/comparison.hpp"

namespace caseprof::compare {

// In run.json's options. Two folders with the same value took turns, round by round.
inline constexpr const char* pairing_option = "paired";

// Compares the rounds that two result folders hold of the cases whose names pass the filter. Throws, naming
// the file, if one of them cannot be read.
Comparison compare_folders(const std::filesystem::path& before, const std::filesystem::path& after,
                           double threshold, const std::function<bool(const std::string&)>& is_chosen);

}  // namespace caseprof::compare
