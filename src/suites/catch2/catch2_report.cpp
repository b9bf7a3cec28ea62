#include "suites/catch2/catch2_report.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <limits>
#include <map>
#include <sstream>

#include "suites/framework.hpp"
#include "suites/listed_test.hpp"
#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

struct Catch2Totals {
  std::size_t tests = 0;
  bool failed = false;
  bool skipped = false;
};

// They end the report, so no message of a test can be taken for them.
std::optional<Catch2Totals> read_catch2_totals(const std::string& report) {
  static const RE2 all_passed(R"(\nAll tests passed \([^\n]* assertions? in (\d+) test cases?\)\s*$)",
                              RE2::Latin1);
  static const RE2 table(R"(\ntest cases: +(\d+)([^\n]*\n)assertions: [^\n]*\s*$)", RE2::Latin1);
  static const RE2 none(R"(\nNo tests ran\s*$)", RE2::Latin1);
  static const RE2 failed(R"([1-9]\d* failed *[|\n])");  // and not "failed as expected"
  static const RE2 skipped(R"([1-9]\d* skipped)");
  Catch2Totals totals;
  std::string columns;
  if (RE2::PartialMatch(report, all_passed, &totals.tests) || RE2::PartialMatch(report, none)) return totals;
  if (!RE2::PartialMatch(report, table, &totals.tests, &columns)) return std::nullopt;
  return Catch2Totals{totals.tests, RE2::PartialMatch(columns, failed), RE2::PartialMatch(columns, skipped)};
}

const RE2& duration_line() {
  static const RE2 line(R"((?m)^(\d+[.,]\d+) s: (.*)$)", RE2::Latin1);
  return line;
}

// A test runs once for each of its innermost sections.
double seconds_of(const std::string& report, const std::string& name) {
  re2::StringPiece rest(report);
  double total = 0;
  for (std::string seconds, timed; RE2::FindAndConsume(&rest, duration_line(), &seconds, &timed);)
    total += trimmed(timed) == trimmed(name) ? local_fraction(seconds) : 0;
  return total;
}

// A test's duration follows those of its sections.
std::string last_other_name(const std::string& report, const std::string& name) {
  re2::StringPiece rest(report);
  std::string other = "another test";
  for (std::string timed; RE2::FindAndConsume(&rest, duration_line(), nullptr, &timed);) {
    if (trimmed(timed) != trimmed(name)) other = timed;
  }
  return other;
}

bool has_duration_of(const std::string& report, const std::string& name) {
  return RE2::PartialMatch(report,
                           RE2(R"(\d s: \s*)" + RE2::QuoteMeta(trimmed(name)) + R"(\s*\n)", RE2::Latin1));
}

std::string first_match(const std::string& report, const RE2& pattern, const char* otherwise) {
  std::string text;
  return RE2::PartialMatch(report, pattern, &text) ? one_line(text) : otherwise;
}

// A row has the end of the name, the samples, the iterations of each, and a time. That is the mean, unless
// the next row starts with it.
std::vector<results::BenchmarkResult> read_catch2_benchmarks(const std::string& report) {
  static const RE2 row(
      R"((.*?) +(\d[\d.,'\x80-\xff]*) +(\d[\d.,'\x80-\xff]*) +([\d.,e+-]+) (ns|us|ms|s|m) *)", RE2::Latin1);
  static const RE2 analysis(R"( +([\d.,e+-]+) (ns|us|ms|s|m) +\d.*)", RE2::Latin1);
  static const std::map<std::string, double> unit_ns{
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}};
  std::vector<results::BenchmarkResult> results;
  const std::size_t table = report.find("\nbenchmark name  ");
  if (table == std::string::npos) return results;
  std::istringstream lines(report.substr(table));
  std::string name_start;
  bool follows_row = false;
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    std::string unit;
    std::string samples;
    std::string iterations;
    std::string time;
    if (std::exchange(follows_row, false) && RE2::FullMatch(line, analysis, &time, &unit)) {
      results.back().real_time_ns = local_fraction(time) * unit_ns.at(unit);
    } else if (RE2::FullMatch(line, row, &name, &samples, &iterations, &time, &unit)) {
      name.insert(0, std::exchange(name_start, {}));
      results.push_back({.name = name,
                         .label = name,
                         .iterations = local_integer(samples) * local_integer(iterations),
                         .real_time_ns = local_fraction(time) * unit_ns.at(unit),
                         .cpu_time_ns = std::numeric_limits<double>::quiet_NaN()});
      follows_row = true;
    } else if (line.ends_with("  ") && !line.starts_with(' ')) {
      name_start += trimmed(line) + ' ';
    } else {
      name_start.clear();
    }
  }
  return results;
}

Verdict failure_in(const std::string& report) {
  static const RE2 first_failure(R"((?s)\n([^\n]*\d: FAILED:\n.*?)\n\n)", RE2::Latin1);
  return failure(
      first_match(report, first_failure, "it should have failed but passed, or it lacks an assertion"));
}

Verdict skip_in(const std::string& report) {
  static const RE2 message(R"((?s): SKIPPED:\nexplicitly with messages?:\n(.*?)\n\n)", RE2::Latin1);
  return {.status = results::Status::skipped, .reason = first_match(report, message, "SKIP")};
}

Verdict with_benchmarks(Verdict verdict, const std::string& report) {
  verdict.benchmark = read_catch2_benchmarks(report);
  // GENERATE, a loop or a SECTION runs one BENCHMARK on different inputs.
  results::number_namesakes(verdict.benchmark);
  verdict.facts.goes_by_real_time = !verdict.benchmark.empty();
  return verdict;
}

}  // namespace

std::optional<std::string> find_catch2_report(const std::string& text) {
  static const RE2 to_last_totals(
      R"(((?s:.*)\n(?:All tests passed \(.*|No tests ran|test cases: .*\nassertions: .*)\n))", RE2::Latin1);
  std::string report;
  return RE2::PartialMatch(text, to_last_totals, &report) ? std::optional(report) : std::nullopt;
}

Verdict judge_catch2_exit(const std::string& text, int major_version, const Attempt& attempt, os::Exit exit) {
  const bool is_xml = text.find("<?xml ") != std::string::npos;
  if (is_xml && text.find("\n</") == std::string::npos) return verdict_without_report(attempt, exit);
  if (major_version >= 3 && exit.code == catch2_all_skipped)
    return {.status = results::Status::skipped, .reason = "SKIP"};
  return is_xml ? verdict_of(exit) : verdict_by_exit_status(exit, "a test that calls exit(0)");
}

Verdict judge_catch2_report(const std::string& report, const std::string& name, std::size_t selected,
                            const Attempt& attempt, os::Exit exit) {
  const auto totals = read_catch2_totals(report);
  if (exit.signal != 0 || !totals) return verdict_without_report(attempt, exit);
  if (totals->tests == 0) return verdict_for_missing_case();
  if (totals->tests > selected || !has_duration_of(report, name))
    return verdict_for_other_case(last_other_name(report, name));

  Verdict verdict;
  if (totals->failed) {
    verdict = failure_in(report);
  } else if (!exit.succeeded() && !(totals->skipped && exit.code == catch2_all_skipped)) {
    verdict = failure(os::describe(exit) + ", though the test itself reported no failure");
  } else if (totals->skipped) {
    verdict = skip_in(report);
  }
  verdict.own_time.emplace(seconds_of(report, name));
  return with_benchmarks(std::move(verdict), report);
}

std::optional<std::string> catch2_timed_name(const std::string& line) {
  std::string name;
  return RE2::PartialMatch(line, duration_line(), nullptr, &name) ? std::optional(trimmed(name))
                                                                  : std::nullopt;
}

Verdict judge_catch2_test(const std::string& report, const std::string& tags) {
  static const RE2 failed(R"((?m)^\S.*\d: FAILED:$|^No assertions in )", RE2::Latin1);
  static const RE2 skipped(R"((?m)^\S.*\d: SKIPPED:$)", RE2::Latin1);
  static const RE2 may_fail(R"((?i)\[!mayfail\])", RE2::Latin1);
  static const RE2 should_fail(R"((?i)\[!shouldfail\])", RE2::Latin1);
  const bool has_failure = RE2::PartialMatch(report, failed);
  const bool must_fail = RE2::PartialMatch(tags, should_fail);
  Verdict verdict;
  if (!has_failure && RE2::PartialMatch(report, skipped)) {
    verdict = skip_in(report);
  } else if (has_failure ? !must_fail && !RE2::PartialMatch(tags, may_fail) : must_fail) {
    verdict = failure_in(report);
  }
  return with_benchmarks(std::move(verdict), report);
}

}  // namespace caseprof::suites
