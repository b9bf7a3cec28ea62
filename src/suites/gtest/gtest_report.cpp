#include "suites/gtest/gtest_report.hpp"

#include <sstream>

#include "suites/json_report.hpp"
#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

using nlohmann::json;

std::optional<std::string> first_message(const json& test, const char* list, const char* key) {
  const json* found = find_list(test, list);
  if (found == nullptr || found->empty()) return std::nullopt;
  return text_in(found->front(), key);
}

GtestEntry::State state_of(const json& test) {
  using State = GtestEntry::State;
  if (find_text(test, "status") == nullptr) return State::listed;
  if (text_in(test, "status") != "RUN") return State::not_selected;
  if (text_in(test, "result") == "SKIPPED") return State::skipped;
  // When a global environment skips, tests are reported as completed, but at time zero (in local time).
  const std::string start = text_in(test, "timestamp");
  const std::int64_t day = local_integer(start.substr(0, start.find('T')));
  return day == 1970'01'01 || day == 1969'12'31 ? State::never_started : State::completed;
}

std::vector<GtestEntry> gtest_entries(const json& report) {
  std::vector<GtestEntry> entries;
  for (const json& suite : list_in(report, "testsuites")) {
    const std::string prefix = text_in(suite, "name") + ".";
    for (const json& test : list_in(suite, "testsuite")) {
      const std::string name = text_in(test, "name");
      const bool outside_tests =
          name.empty() && find_text(test, "status") != nullptr && find_text(test, "file") == nullptr;
      entries.push_back(
          {.name = outside_tests ? "" : prefix + name,
           .state = state_of(test),
           .failure = first_message(test, "failures", "failure"),
           .skip_message = first_message(test, "skipped", "message").value_or(""),
           .seconds = find_text(test, "time") != nullptr ? local_fraction(text_in(test, "time")) : 0});
    }
  }
  return entries;
}

}  // namespace

std::optional<std::vector<GtestEntry>> read_gtest_report(std::string_view text) {
  return read_report(text, gtest_entries);
}

std::vector<std::string> read_printed_gtest_list(const std::string& output) {
  std::vector<std::string> names;
  std::string suite;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("  # "));  // its parameter
    if (!line.starts_with("  ")) {
      suite = line.ends_with('.') ? line : "";
    } else if (!suite.empty()) {
      names.push_back(suite + line.substr(2));
    }
  }
  return names;
}

}  // namespace caseprof::suites
