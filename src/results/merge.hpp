#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "results/result_folder.hpp"

namespace caseprof::results {

struct Merge {
  ResultFolder folder;
  std::int64_t cases = 0;  // that the folder holds now
  std::vector<std::string> warnings;
};

// Makes `output` the union of itself and the folders at `paths`. Throws before writing if an input is not a
// result folder.
Merge merge_folders(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& output);

}  // namespace caseprof::results
