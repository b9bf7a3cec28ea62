// Reading what the frameworks list and report.

#include <gtest/gtest.h>

#include <cmath>

#include "suites/benchmark/benchmark_log.hpp"
#include "suites/catch2/catch2_listing.hpp"
#include "suites/catch2/catch2_report.hpp"
#include "suites/doctest/doctest_report.hpp"
#include "suites/gtest/gtest_report.hpp"
#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

TEST(LocalNumber, ReadsEveryPunctuation) {
  for (auto [text, value] : std::initializer_list<std::pair<std::string_view, double>>{{"7", 7},
                                                                                       {"1,234,567", 1234567},
                                                                                       {"1.234", 1234},
                                                                                       {"12'34'567", 1234567},
                                                                                       {"1 000", 1000},
                                                                                       {"4.5", 4.5},
                                                                                       {"-1,250e+03", -1250},
                                                                                       {"2.5e-01", 0.25},
                                                                                       {"1e3", 1000}}) {
    SCOPED_TRACE(text);
    EXPECT_EQ(take_local_number(text), value);
    EXPECT_EQ(text, "");
  }
}

TEST(LocalNumber, LeavesTheCommaBetweenFields) {
  std::string_view text = "12,\n";
  EXPECT_EQ(take_local_number(text), 12);
  EXPECT_EQ(take_local_number(text), std::nullopt);
  EXPECT_EQ(text, ",\n");
}

constexpr std::string_view gtest_report = R"({"tests": 1,002, "testsuites": "a property", "testsuites": [
  {"name": "S", "testsuite": [
    {"name": "Skips", "file": "a.cpp", "line": 1,234, "status": "RUN", "result": "SKIPPED", "result": "fine"},
    {"name": "Fails", "file": "a.cpp", "status": "RUN", "result": "COMPLETED", "failures": "none",
     "failures": [{"failure": "gr\u00C3\u00B6"}]},
    {"name": "Waits", "file": "a.cpp", "status": "RUN", "timestamp": "1,970-01-01T00:00:00Z"}]}
  {"name": "NonTestSuiteFailure", "testsuite": [{"name": "", "status": "RUN"}]}]})";

TEST(GtestReport, APropertyOrALocaleChangesNoResult) {
  const auto entries = read_gtest_report(gtest_report).value_or(std::vector<GtestEntry>());
  ASSERT_EQ(entries.size(), 4);
  EXPECT_EQ(entries[0].state, GtestEntry::State::skipped);
  EXPECT_EQ(entries[1].failure, "grö");
  EXPECT_EQ(entries[2].state, GtestEntry::State::never_started);
  EXPECT_EQ(entries[3].name, "");
}

TEST(GtestReport, IsNothingWhereverItIsCut) {
  for (std::size_t length = 0; length < gtest_report.size(); ++length)
    EXPECT_FALSE(read_gtest_report(gtest_report.substr(0, length))) << length;
  for (const char* other : {"7", "[]", R"({"testsuites": 1})", R"({"testsuites": [3]})", "<?xml?>"})
    EXPECT_FALSE(read_gtest_report(other)) << other;
}

TEST(GtestReport, ThePrintedListLosesItsParameters) {
  EXPECT_EQ(
      read_printed_gtest_list("Hello\n  there\nS.\n  A\nT/0.  # TypeParam = int\n  B/1  # GetParam() = 2\n"),
      (std::vector<std::string>{"S.A", "T/0.B/1"}));
}

constexpr const char* benchmark_row = R"(    {
      "name": "b",
      "run_name": "b",
      "threads": 2,
      "iterations": 1.000,
      "real_time": 2,5000e+00,
      "cpu_time": 1,0000e+00,
      "time_unit": "us",
      "cpu_time": 9,0000e+00,
      "error_message": NaN,
      "label": 3,0000e+00,
      "label": "text"
    })";

TEST(BenchmarkReport, CountersKeepApartFromFieldsOfTheirName) {
  const auto rows =
      read_benchmark_report(std::string(R"({"load_avg": [0,05,1,2], "benchmarks": [)") + benchmark_row + "]}")
          .value_or(std::vector<BenchmarkRow>());
  ASSERT_EQ(rows.size(), 1);
  const results::BenchmarkResult& result = rows[0].result;
  EXPECT_FALSE(rows[0].error);
  EXPECT_EQ(std::tuple(result.iterations, result.real_time_ns, result.cpu_time_ns, result.label),
            std::tuple(1000, 2500, 1000, "text"));
  EXPECT_EQ(result.counters.at("cpu_time"), 9);
  EXPECT_TRUE(std::isnan(result.counters.at("error_message")));
}

TEST(BenchmarkReport, IsFoundAmidOutputOnceItHasEnded) {
  const std::string begun = std::string("{\n  \"benchmarks\": [\nsaid { by \" the loop") + benchmark_row;
  EXPECT_FALSE(read_printed_benchmark_report(begun));
  EXPECT_EQ(
      read_printed_benchmark_report(begun + "\n  ]\n}\nbye").value_or(std::vector<BenchmarkRow>()).size(), 1);
}

TEST(BenchmarkLog, LeavesOutCalibrationAndSeesAnEarlyStop) {
  const std::string first = "-- LOG(2): Running a for b for 1\n-- LOG(2): Ran in 1e-06/2e-06\n";
  const std::string last = "-- LOG(2): Running a for b for 1000\nnoise-- LOG(2): Ran in 0.5/1\n";
  const auto read = [](const std::string& log) {
    return read_benchmark_log(log, "a for b", {.threads = 2, .least_seconds = 0.001})
        .value_or(std::vector<BenchmarkRow>());
  };
  const auto rows = read(first + last + last);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(std::pair(rows[1].result.iterations, rows[1].result.cpu_time_ns), std::pair(2000L, 250e3));
  EXPECT_TRUE(read(first).at(0).error);
  EXPECT_EQ(read(first + "a for b SKIPPED: 'no GPU'\n").at(0).skip_message, "no GPU");
  EXPECT_TRUE(read(first + "-- LOG(2): Running a for b for 10\n").empty());
}

TEST(Catch2Listing, NamesAreFoundAfterTheProgramsOwnText) {
  const auto tests =
      read_catch2_3_names("one\ntwo: Matching test cases:\n  a\n  #b\n2 matching test cases\n\n",
                          "one\ntwo: a\n\"#b\"\nbye\n")
          .value_or(std::vector<ListedTest>());
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(tests[0].name + tests[1].name, "a#b");
}

TEST(Catch2Listing, EscapedBytesAreToldFromTextThatLooksSo) {
  std::vector<ListedTest> tests{{"bell\\x07"}, {"text\\x07"}, {"latin\\xE9"}};
  restore_catch2_bytes(tests, "bell\a\ntext\\x07\nlatin\xe9\n");
  EXPECT_EQ(tests[0].name + tests[1].name + tests[2].name, "bell\atext\\x07latin\xe9");
}

TEST(Catch2Report, NeedsItsTotalsAndTheTestsName) {
  const auto status = [](const std::string& output) {
    return judge_catch2_report(find_catch2_report(output).value_or(""), "t", 1, {}, {}).status;
  };
  EXPECT_EQ(status("0.001 s: t\n===\nAll tests passed (1.234 assertions in 1 test case)\n\nbye\n"),
            results::Status::passed);
  EXPECT_EQ(status("0.001 s: t\n===\ntest cases: 1 | 1 skipped\nassertions: - none -\n"),
            results::Status::skipped);
  EXPECT_EQ(status("0.001 s: u\n===\nAll tests passed (1 assertion in 1 test case)\n"),
            results::Status::failed);
  EXPECT_EQ(status("===\nNo tests ran\n"), results::Status::failed);
  EXPECT_EQ(status("0.001 s: t\n"), results::Status::failed);
}

TEST(DoctestListing, IsReadAmidOtherTextAndInALocale) {
  const auto listing =
      read_doctest_listing(
          R"(<&noise <doctest binary="t"><Options first="0" last="4,294,967,295"/><TestCase name="a"/>)"
          R"(<OverallResultsTestCases unskipped="1"/></doctest> more)")
          .value_or(DoctestListing());
  EXPECT_EQ(listing.tests.size(), 1);
  EXPECT_FALSE(listing.has_range);
}

}  // namespace
}  // namespace caseprof::suites
