#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace caseprof::suites {

struct GtestEntry {
  enum class State : std::uint8_t { listed, not_selected, never_started, skipped, completed };

  std::string name;  // empty for a failure outside every test
  State state = State::listed;
  std::optional<std::string> failure;  // the first
  std::string skip_message;
};

// Nothing for a file that is missing, cut short or of another kind.
std::optional<std::vector<GtestEntry>> read_gtest_report(const std::filesystem::path& path);

}  // namespace caseprof::suites
