#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::suites {

struct GtestEntry {
  enum class State : std::uint8_t { listed, not_selected, never_started, skipped, completed };

  std::string name;  // empty for a failure outside every test
  State state = State::listed;
  std::optional<std::string> failure;  // the first
  std::string skip_message;
  double seconds = 0;
};

// Nothing for text that is cut short or of another kind.
std::optional<std::vector<GtestEntry>> read_gtest_report(std::string_view text);

// The names in the list that --gtest_list_tests prints.
std::vector<std::string> read_printed_gtest_list(const std::string& output);

}  // namespace caseprof::suites
