// Google Benchmark.

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <map>

#include "suites/benchmark_listing.hpp"
#include "suites/benchmark_report.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

Evidence detect_benchmark(const Executable& executable) {
  constexpr std::string_view initialize = "_ZN9benchmark10InitializeE";  // it reads the flags
  if (executable.imports(initialize) || takes_main_from(executable, {"libbenchmark_main"})) {
    return Evidence::certain;
  }
  if (const auto called = executable.calls_own(initialize)) {
    if (*called) return Evidence::certain;
    return executable.libraries_searched_for_main().empty() ? Evidence::none : Evidence::linked;
  }
  const bool present = executable.imports("_ZN9benchmark8internal25RegisterBenchmarkInternal") ||
                       executable.has_constant({"A custom file reporter", " was provided but "});
  return present ? Evidence::likely : Evidence::none;
}

// libstdc++ rejects an escape before any other character.
std::string exact_regex(std::string_view name) {
  constexpr std::string_view special = R"(.[\()*+?{|^$)";
  std::string regex = "^";
  for (const char c : name) {
    if (special.find(c) != std::string_view::npos) regex += '\\';
    regex += c;
  }
  return regex + "$";
}

bool means_yes(const std::string& value) {
  return std::ranges::none_of(std::initializer_list<const char*>{"0", "f", "n", "false", "no", "off"},
                              [&](const char* no) { return ::strcasecmp(value.c_str(), no) == 0; });
}

Verdict verdict_of_rows(const std::vector<BenchmarkRow>& rows) {
  Verdict verdict;
  std::optional<std::string> skip_message;
  for (const BenchmarkRow& row : rows) {
    if (row.error) {
      verdict.status = results::Status::failed;
      verdict.reason = "the benchmark reported an error: " + *row.error;
    } else if (row.skip_message) {
      skip_message = row.skip_message;
    } else {
      verdict.benchmark.push_back(row.result);
    }
  }
  if (skip_message && verdict.benchmark.empty() && verdict.status == results::Status::passed) {
    return {.status = results::Status::skipped, .reason = *skip_message};
  }
  return verdict;
}

class BenchmarkSuite final : public Suite {
 public:
  explicit BenchmarkSuite(Invocation invocation) : invocation_(std::move(invocation)) {
    if (means_yes(setting("--benchmark_list_tests", "BENCHMARK_LIST_TESTS", "no"))) {
      throw own_listing_error("--benchmark_list_tests");
    }
  }

  std::string_view framework() const override { return benchmark_framework.name; }
  bool is_benchmark() const override { return true; }
  bool is_filtered() const override {
    const std::string filter = setting("--benchmark_filter", "BENCHMARK_FILTER", "");
    return !filter.empty() && filter != "all" && filter != "." && filter != ".*";
  }

  std::vector<Case> list(const RunCommand& run) override {
    const std::vector<std::string> names = list_benchmarks(invocation_, run);
    name_counts_ = count_names(names);
    const std::string report = setting("--benchmark_out", "BENCHMARK_OUT", "");
    std::vector<Case> cases = number_cases(invocation_.suite_name(), names);
    for (Case& listed : cases) {
      if (const int count = name_counts_.at(listed.id.name); count > 1) {
        listed.warnings.push_back(fmt::format(
            "duplicate name: {0} benchmarks are called {1}, and Google Benchmark cannot run one alone. The "
            "profile, times and output of each hold all {0}; only the benchmark results are its own. Rename "
            "them.",
            count, listed.id.name));
      }
      if (!report.empty()) listed.warnings.push_back(unwritten_report_warning(report));
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    std::vector<std::string> flags{filter_flag(selected), "--benchmark_out=" + attempt.result_file.string(),
                                   "--benchmark_out_format=json"};
    // Only a bare number works both before and after version 1.8.
    if (attempt.is_brief && setting("--benchmark_min_time", "BENCHMARK_MIN_TIME", "").empty())
      flags.emplace_back("--benchmark_min_time=0.05");
    return invocation_.with_flags(flags);
  }

  os::Command rerun_command(const Case& selected) const override {
    return invocation_.with_flags({filter_flag(selected)});
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    const auto rows = read_benchmark_report(attempt.result_file);
    if (!rows) return verdict_without_report(attempt, exit);
    Verdict verdict = judge_rows(selected.id, *rows);
    // Results that were reported stay, however the process ended.
    if (exit.signal != 0 || (exit.code != 0 && verdict.status != results::Status::failed)) {
      verdict.status = verdict_of(exit).status;
      verdict.reason = os::describe(exit) + " after the benchmark's report";
    }
    return verdict;
  }

 private:
  static std::string filter_flag(const Case& selected) {
    return "--benchmark_filter=" + exact_regex(selected.id.name);
  }

  std::string setting(std::string_view flag, const std::string& variable,
                      const std::string& otherwise) const {
    return last_flag(invocation_.arguments(), flag)
        .value_or(invocation_.variable(variable).value_or(otherwise));
  }

  Verdict judge_rows(const results::CaseId& id, const std::vector<BenchmarkRow>& rows) const {
    std::map<decltype(BenchmarkRow::instance), std::vector<BenchmarkRow>> instances;
    for (const BenchmarkRow& row : rows) {
      if (row.case_name != id.name) return verdict_for_other_case(row.case_name);
      instances[row.instance].push_back(row);
    }
    if (const int listed = name_counts_.at(id.name); std::ssize(instances) != listed) {
      return failure(fmt::format("the program listed {} of this name, but ran {}", listed, instances.size()));
    }
    return verdict_of_rows(std::next(instances.begin(), id.occurrence - 1)->second);
  }

  Invocation invocation_;
  std::unordered_map<std::string, int> name_counts_;
};

}  // namespace

const Framework benchmark_framework{.name = "benchmark",
                                    .detect = detect_benchmark,
                                    .open = [](Invocation invocation) -> std::unique_ptr<Suite> {
                                      return std::make_unique<BenchmarkSuite>(std::move(invocation));
                                    }};

}  // namespace caseprof::suites
