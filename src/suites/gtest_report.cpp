#include "suites/gtest_report.hpp"

#include "suites/json_report.hpp"

namespace caseprof::suites {
namespace {

using nlohmann::json;

// A test's own properties share the object with these lists, and may take their names.
std::optional<std::string> first_message(const json& test, const char* list, const char* key) {
  const auto found = test.find(list);
  if (found == test.end() || !found->is_array() || found->empty()) return std::nullopt;
  return text_in(found->front(), key);
}

GtestEntry::State state_of(const json& test) {
  using State = GtestEntry::State;
  if (!test.contains("status")) return State::listed;
  if (text_in(test, "status") != "RUN") return State::not_selected;
  if (text_in(test, "result") == "SKIPPED") return State::skipped;
  // When a global environment skips, tests are reported as completed, but at time zero (in local time).
  const std::string start = text_in(test, "timestamp");
  return start.starts_with("1970-01-01") || start.starts_with("1969-12-31") ? State::never_started
                                                                            : State::completed;
}

std::vector<GtestEntry> gtest_entries(const json& report) {
  std::vector<GtestEntry> entries;
  for (const json& suite : report.at("testsuites")) {
    const std::string prefix = text_in(suite, "name") + ".";
    for (const json& test : suite.at("testsuite")) {
      const std::string name = text_in(test, "name");
      const bool outside_tests = name.empty() && test.contains("status") && !test.contains("line");
      entries.push_back({.name = outside_tests ? "" : prefix + name,
                         .state = state_of(test),
                         .failure = first_message(test, "failures", "failure"),
                         .skip_message = first_message(test, "skipped", "message").value_or("")});
    }
  }
  return entries;
}

}  // namespace

std::optional<std::vector<GtestEntry>> read_gtest_report(const std::filesystem::path& path) {
  return read_report(path, gtest_entries);
}

}  // namespace caseprof::suites
