// The harness of Rust's #[test] and #[bench].

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <limits>

#include "os/files.hpp"
#include "suites/framework.hpp"
#include "suites/rust_program.hpp"

namespace caseprof::suites {
namespace {

Evidence detect_libtest(const Executable& executable) {
  const bool present = executable.imports("_ZN4test16test_main_static") ||
                       (executable.has_constant({"test did not panic", " as expected"}) &&
                        executable.has_constant({"RUST_TEST_", "THREADS"}));
  return present ? Evidence::certain : Evidence::none;
}

struct LibtestTally {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t ignored = 0;
  std::int64_t measured = 0;
};

// The last, since a test may print another harness's.
std::optional<LibtestTally> tally_in(const std::string& output) {
  static const RE2 line(R"(test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured)",
                        RE2::Latin1);
  std::optional<LibtestTally> last;
  LibtestTally tally;
  for (re2::StringPiece rest(output);
       RE2::FindAndConsume(&rest, line, &tally.passed, &tally.failed, &tally.ignored, &tally.measured);)
    last = tally;
  return last;
}

std::string libtest_failure_in(const std::string& output) {
  static const RE2 note(
      R"((?m)^note: ((?:test did not panic|panic did not contain|expected panic with)[^\n]*))", RE2::Latin1);
  static const RE2 error(R"((?m)^(Error: [^\n]*))", RE2::Latin1);
  std::string reason;
  if (!RE2::PartialMatch(output, note, &reason) && !RE2::PartialMatch(output, error, &reason))
    reason = panic_in(output);
  return reason.empty() ? "the test failed" : one_line(reason);
}

class LibtestSuite final : public Suite {
 public:
  explicit LibtestSuite(Invocation invocation) : invocation_(std::move(invocation)) {
    for (const Argument& argument : split_arguments(
             invocation_.own_arguments(),
             {"--skip", "--test-threads", "--logfile", "--color", "--format", "--shuffle-seed", "-Z"})) {
      if (argument.name == "--list") throw own_listing_error(argument.name);
      if (argument.name == "--logfile" || (argument.name == "--format" && argument.value.starts_with('j')))
        own_report_ = argument.name;
      if (argument.is_any_of({"--logfile", "--color", "--format", "--quiet", "-q", "--show-output"}))
        continue;
      const bool filters = argument.is_any_of({"", "--", "--skip", "--exact"});
      std::ranges::copy(argument.words, std::back_inserter(filters ? filter_ : settings_));
    }
  }

  std::string_view framework() const override { return "libtest"; }
  CountedPart counted_part() const override { return CountedPart::test; }
  bool is_filtered() const override {
    return !filter_.empty() || has("--ignored") || has("--exclude-should-panic") || has_only_benchmarks();
  }

  // An ignored test is started too, as only that tells the reason.
  std::vector<Case> list(const RunCommand& run) override {
    std::vector<std::string> arguments = settings_;
    arguments.insert(arguments.end(), {"--list", "--format=terse"});
    arguments.insert(arguments.end(), filter_.begin(), filter_.end());
    RustListing listing = list_rust_cases(invocation_, arguments, "libtest", run);
    if (has_only_benchmarks()) listing.tests.clear();
    std::ranges::move(listing.benchmarks, std::back_inserter(listing.tests));
    std::vector<Case> cases = number_cases(rust_suite_name(invocation_), listing.tests);
    for (Case& listed : cases) {
      if (!own_report_.empty()) listed.warnings.push_back(unwritten_report_warning(own_report_));
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt&) const override {
    os::Command command = rerun_command(selected);
    command.arguments.emplace_back("--show-output");
    return command;
  }

  os::Command rerun_command(const Case& selected) const override {
    std::vector<std::string> arguments = settings_;
    arguments.insert(arguments.end(), {"--exact", selected.id.name});
    return invocation_.with_own_arguments(arguments);
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    const std::string output = os::read_file(attempt.output_file);
    const auto tally = tally_in(output);
    if (!tally || exit.signal != 0) return verdict_without_report(attempt, exit);
    const std::int64_t count = tally->passed + tally->failed + tally->ignored + tally->measured;
    if (count != 1) return count == 0 ? verdict_for_missing_case() : verdict_for_other_case("other tests");
    if (tally->failed > 0) return failure(libtest_failure_in(output));
    Verdict verdict = verdict_of(exit);
    if (tally->ignored > 0 && exit.succeeded()) {
      std::string reason = "ignored";
      RE2::PartialMatch(output, RE2(R"(\.\.\. (ignored[^\n]*))", RE2::Latin1), &reason);
      return {.status = results::Status::skipped, .reason = one_line(reason)};
    }
    if (std::string time;
        tally->measured > 0 &&
        RE2::PartialMatch(output, RE2(R"(bench: +([\d,.]+) ns/iter)", RE2::Latin1), &time)) {
      std::erase(time, ',');
      verdict.benchmark.push_back({.name = selected.id.name,
                                   .real_time_ns = std::stod(time),
                                   .cpu_time_ns = std::numeric_limits<double>::quiet_NaN()});
      verdict.facts.goes_by_real_time = true;
    }
    return verdict;
  }

 private:
  bool has(std::string_view flag) const { return std::ranges::count(settings_, flag) > 0; }
  bool has_only_benchmarks() const { return has("--bench") && !has("--test"); }

  Invocation invocation_;
  std::vector<std::string> settings_;  // the user's arguments, but for those about output and the next
  std::vector<std::string> filter_;
  std::string own_report_;
};

// A user's crate may be called `test` too, so its scope alone says nothing.
constexpr FrameworkFrames in_libtest(std::string_view scope, std::string_view runner = {}) {
  return {.scope = scope, .runner = runner, .source = "library/test/src/", .is_of_rust = true};
}

}  // namespace

extern const Framework libtest_framework{
    .name = "libtest",
    .detect = detect_libtest,
    .open = open_as<LibtestSuite>,
    .frames = {in_libtest("test::console::", "test::test_main"),
               in_libtest("test::run_test", "test::__rust_begin_short_backtrace"),
               in_libtest("test::formatters::"), in_libtest("test::bench::"), in_libtest("test::types::")}};

}  // namespace caseprof::suites
