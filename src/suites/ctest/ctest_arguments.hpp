#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace caseprof::suites {

// What the user wrote after the build folder.
struct CtestArguments {
  std::vector<std::string> for_listing;
  std::optional<std::string> configuration;
  std::optional<std::chrono::nanoseconds> timeout;  // for tests without one of their own
  std::optional<std::filesystem::path> resource_file;
  bool is_filtered = false;
  std::vector<std::string> warnings;
};

CtestArguments read_ctest_arguments(std::span<const std::string> words);

// One of CTest's times. Zero, for no limit, unless it is positive.
std::chrono::nanoseconds ctest_seconds(double seconds);

}  // namespace caseprof::suites
