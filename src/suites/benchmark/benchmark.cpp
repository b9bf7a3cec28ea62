// Google Benchmark.

#include <fmt/format.h>
#include <re2/re2.h>
#include <strings.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <numeric>

#include "os/files.hpp"
#include "suites/benchmark/benchmark_listing.hpp"
#include "suites/benchmark/benchmark_log.hpp"
#include "suites/benchmark/benchmark_progress.hpp"
#include "suites/benchmark/benchmark_report.hpp"
#include "suites/benchmark/mixed_program.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

constexpr LoopSymbols loop_calls{
    .title = "Google Benchmark",
    .calls = {"_ZN9benchmark5State16StartKeepRunningEv", "_ZN9benchmark5State17FinishKeepRunningEv",
              "_ZN9benchmark5State11PauseTimingEv", "_ZN9benchmark5State12ResumeTimingEv"},
    .library = "libbenchmark",
    .main_library = "libbenchmark_main",
    .reentry = "_ZN9benchmark23MaybeReenterWithoutASLREiPPc"};  // from version 1.9.3 on

Evidence detect_benchmark(const Executable& executable) {
  constexpr std::string_view initialize = "_ZN9benchmark10InitializeE";  // it reads the flags
  if (executable.imports(initialize) || takes_main_from(executable, {loop_calls.main_library})) {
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

// The framework ends a name with its settings, in this order.
bool has_process_clock(const std::string& name) {
  static const RE2 suffix(R"(/process_time(/manual_time|/real_time)?(/threads:\d+)?$)", RE2::Latin1);
  return RE2::PartialMatch(name, suffix);
}

bool has_manual_clock(const std::string& name) {
  static const RE2 suffix(R"(/manual_time(/threads:\d+)?$)", RE2::Latin1);
  return RE2::PartialMatch(name, suffix);
}

// A guess, since a last argument may be called "threads" too.
std::size_t threads_in_name(const std::string& name) {
  static const RE2 suffix(R"(/threads:([1-9]\d*)$)", RE2::Latin1);
  std::size_t threads = 1;
  return RE2::PartialMatch(name, suffix, &threads) ? threads : 1;
}

ReportedLoops loops_of(const std::vector<BenchmarkRow>& rows) {
  ReportedLoops loops{.threads = rows.front().threads,
                      .has_process_clock = has_process_clock(rows.front().case_name)};
  for (const BenchmarkRow& row : rows) {
    if (!row.result.aggregate.empty()) continue;
    ++loops.count;
    loops.iterations += row.result.iterations;
    // A MemoryManager has the loop run once more.
    if (row.result.counters.contains("allocs_per_iter") && row.result.counters.contains("max_bytes_used"))
      loops.unreported_after = 1;
  }
  return loops;
}

bool has_real_clock(const std::string& name) {
  static const RE2 suffix(R"(/(real|manual)_time(/threads:\d+)?$)", RE2::Latin1);
  return RE2::PartialMatch(name, suffix);
}

// How often the loop turned in all, if the benchmark's author fixed that.
std::optional<double> fixed_iterations(const std::string& name, const ReportedLoops& loops) {
  static const RE2 suffix(
      R"(/iterations:(\d+)(?:/repeats:\d+)?(?:/process_time)?(?:/(?:real|manual)_time)?(?:/threads:\d+)?$)",
      RE2::Latin1);
  constexpr double most_for_memory_manager = 16;
  double each = 0;
  if (!RE2::PartialMatch(name, suffix, &each)) return std::nullopt;
  // A last argument may be called "iterations" too. Batches may overshoot a fixed number.
  const double least = each * static_cast<double>(loops.threads * loops.count);
  const auto reported = static_cast<double>(loops.iterations);
  if (reported < least || reported >= 2 * least) return std::nullopt;
  return reported +
         static_cast<double>(loops.count * loops.unreported_after) * std::min(each, most_for_memory_manager);
}

void state_loops(Verdict& verdict, const std::vector<BenchmarkRow>& rows) {
  const std::string& name = rows.front().case_name;
  verdict.loops = loops_of(rows);
  verdict.facts = {.goes_by_real_time = has_real_clock(name),
                   .fixed_iterations = fixed_iterations(name, verdict.loops)};
}

class BenchmarkSuite final : public Suite {
 public:
  explicit BenchmarkSuite(Invocation invocation) : invocation_(std::move(invocation)) {
    if (means_yes(setting("--benchmark_list_tests", "BENCHMARK_LIST_TESTS", "no"))) {
      throw own_listing_error("--benchmark_list_tests");
    }
  }

  std::string_view framework() const override { return "benchmark"; }
  const LoopSymbols* loop_symbols() const override { return &loop_calls; }
  CountedPart counted_part() const override { return CountedPart::timed_loop; }
  std::size_t loop_threads(const Case& selected) const override {
    const std::scoped_lock lock(mutex_);
    const auto reported = reported_threads_.find(selected.id.name);
    return reported != reported_threads_.end() ? reported->second : threads_in_name(selected.id.name);
  }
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
      if (!report.empty()) listed.warnings.push_back(unwritten_report_warning("--benchmark_out"));
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    std::vector<std::string> flags{filter_flag(selected), "--benchmark_out=" + attempt.result_file.string(),
                                   "--benchmark_out_format=json"};
    // Only a bare number works both before and after version 1.8.
    if ((attempt.pace == Pace::brief || attempt.pace == Pace::terse) &&
        setting("--benchmark_min_time", "BENCHMARK_MIN_TIME", "").empty())
      flags.emplace_back(attempt.pace == Pace::brief ? "--benchmark_min_time=0.05"
                                                     : "--benchmark_min_time=0.02");
    if (attempt.pace == Pace::counted)
      flags.insert(flags.end(), {"--benchmark_min_time=0", "--benchmark_repetitions=2"});
    if (attempt.tells_all_iterations && !has_own_report_) flags.emplace_back("--v=2");
    // These tell the results without the file.
    if (has_own_report_) flags.insert(flags.end(), {"--benchmark_format=json", "--v=2"});
    return invocation_.with_flags(flags);
  }

  bool can_share_process() const override {
    return !means_yes(
        setting("--benchmark_enable_random_interleaving", "BENCHMARK_ENABLE_RANDOM_INTERLEAVING", "no"));
  }

  SharedRun share_process(std::vector<const Case*> cases, const Attempt& attempt) const override {
    if (attempt.tells_all_iterations) return {};
    std::erase_if(cases, [this](const Case* each) { return name_counts_.at(each->id.name) > 1; });
    std::vector<std::string> flags{"--benchmark_out=" + attempt.result_file.string(),
                                   "--benchmark_out_format=json"};
    if (cases.size() < name_counts_.size()) {
      cases = within_one_argument(std::move(cases));
      std::string filter;
      for (const Case* each : cases) (filter += filter.empty() ? "" : "|") += exact_regex(each->id.name);
      flags.push_back("--benchmark_filter=" + filter);
    }
    const auto judge = [this](const Case& listed, const std::vector<BenchmarkRow>& rows) {
      return judge_rows(listed, rows);
    };
    return {cases, invocation_.with_flags(flags), benchmark_progress_reader(cases, judge)};
  }

  os::Command rerun_command(const Case& selected) const override {
    return invocation_.with_flags({filter_flag(selected)});
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    const auto report = os::try_read_file(attempt.result_file);
    const auto rows = read_benchmark_report(report.value_or(""));
    // The framework's own JSON, which a benchmark has cut short.
    if (!rows && report && report->starts_with("{\n  \"context\": {"))
      return verdict_without_report(attempt, exit);
    auto judged = rows ? judge_rows(selected, *rows) : judge_output(selected, attempt, report);
    if (!judged) {
      Verdict unreported = verdict_without_report(attempt, exit);
      unreported.wants_another_attempt =
          exit.succeeded() && !has_benchmark_log(os::read_file(attempt.output_file));
      if (unreported.wants_another_attempt) has_own_report_ = true;
      return unreported;
    }
    Verdict& verdict = *judged;
    if (attempt.tells_all_iterations) count_all_iterations(verdict.loops, attempt);
    // Results that were reported stay, however the process ended.
    if (exit.signal != 0 || (exit.code != 0 && verdict.status != results::Status::failed)) {
      verdict.status = verdict_of(exit).status;
      verdict.reason = os::describe(exit) + " after the benchmark's report";
    }
    return std::move(verdict);
  }

 private:
  // The log was only for that, so it leaves the output again.
  void count_all_iterations(ReportedLoops& loops, const Attempt& attempt) const {
    const std::string output = os::read_file(attempt.output_file);
    const std::vector<std::int64_t> logged = logged_iterations(output);
    if (!has_own_report_ && setting("--v", "V", "").empty())
      os::write_file(attempt.output_file, without_benchmark_log(output));
    const auto threads = static_cast<std::int64_t>(loops.threads);
    // Batches may overshoot, and a MemoryManager's loops are not logged.
    if (logged.empty() || loops.unreported_after > 0 ||
        logged.back() * threads * static_cast<std::int64_t>(loops.count) != loops.iterations)
      return;
    loops.all_iterations = threads * std::reduce(logged.begin(), logged.end());
  }

  static std::string filter_flag(const Case& selected) {
    return "--benchmark_filter=" + exact_regex(selected.id.name);
  }

  std::string setting(std::string_view flag, const std::string& variable,
                      const std::string& otherwise) const {
    return last_flag(invocation_.arguments(), flag)
        .value_or(invocation_.variable(variable).value_or(otherwise));
  }

  // For a `main` that gives the report a reporter, a format or a file of its own.
  std::optional<Verdict> judge_output(const Case& selected, const Attempt& attempt,
                                      const std::optional<std::string>& own_report) const {
    append_to_output(attempt.output_file, own_report.value_or(""));
    const std::string output = os::read_file(attempt.output_file);
    const auto rows = read_printed_benchmark_report(output);
    std::optional<Verdict> verdict = rows ? judge_rows(selected, *rows) : judge_log(selected, output);
    if (verdict && !own_report) {
      verdict->warnings.emplace_back(
          "The program's main chooses Google Benchmark's report file itself. Each case runs in its own "
          "process and writes it anew, so it holds only the last.");
    }
    return verdict;
  }

  std::optional<Verdict> judge_log(const Case& selected, const std::string& output) const {
    if (!has_benchmark_log(output)) return std::nullopt;
    const std::string& name = selected.id.name;
    const auto rows = read_benchmark_log(output, name, {loop_threads(selected), least_seconds(name)});
    if (!rows || rows->empty()) return std::nullopt;
    if (rows->front().case_name != name) return verdict_for_other_case(rows->front().case_name);
    Verdict verdict = verdict_of_rows(*rows);
    if (verdict.status != results::Status::passed) return verdict;
    if (has_manual_clock(name) || name_counts_.at(name) > 1) {
      verdict.benchmark.clear();
      verdict.warnings.emplace_back(
          "The program's main has its own reporters, and only they know this benchmark's time.");
    } else {
      state_loops(verdict, *rows);
      verdict.warnings.emplace_back(
          "The program's main has its own reporters, so the times are from Google Benchmark's log, which has "
          "no counters and does not show every SkipWithError.");
    }
    return verdict;
  }

  // Far below the usual minimum time, which `main` may have lowered.
  double least_seconds(const std::string& name) const {
    constexpr double usual = 0.001;
    const std::string chosen = setting("--benchmark_min_time", "BENCHMARK_MIN_TIME", "0.5");
    const bool is_unknown = chosen.ends_with('x') || has_manual_clock(name) ||
                            means_yes(setting("--benchmark_dry_run", "BENCHMARK_DRY_RUN", "no")) ||
                            name.find("/iterations:") != name.npos ||
                            name.find("/min_time:0.000") != name.npos;
    return is_unknown ? 0 : std::min(usual, std::strtod(chosen.c_str(), nullptr)) / 2;
  }

  Verdict judge_rows(const Case& selected, const std::vector<BenchmarkRow>& rows) const {
    const results::CaseId& id = selected.id;
    std::map<decltype(BenchmarkRow::instance), std::vector<BenchmarkRow>> instances;
    for (const BenchmarkRow& row : rows) {
      if (row.case_name != id.name) return verdict_for_other_case(row.case_name);
      instances[row.instance].push_back(row);
    }
    if (const int listed = name_counts_.at(id.name); std::ssize(instances) != listed) {
      return failure(fmt::format("the program listed {} of this name, but ran {}", listed, instances.size()));
    }
    const std::vector<BenchmarkRow>& own = std::next(instances.begin(), id.occurrence - 1)->second;
    Verdict verdict = verdict_of_rows(own);
    state_loops(verdict, own);
    if (instances.size() > 1) {
      verdict.loops.count = 0;  // they mix with the others'
    } else if (verdict.status == results::Status::passed && verdict.loops.threads != loop_threads(selected)) {
      const std::scoped_lock lock(mutex_);
      reported_threads_[id.name] = verdict.loops.threads;
      verdict.wants_another_attempt = true;
    }
    return verdict;
  }

  Invocation invocation_;
  std::unordered_map<std::string, int> name_counts_;
  mutable std::atomic<bool> has_own_report_ = false;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, std::size_t> reported_threads_;  // where the name misleads
};

}  // namespace

extern const Framework benchmark_framework{
    .name = "benchmark",
    .detect = detect_benchmark,
    .open = open_as<BenchmarkSuite>,
    .open_mixed = open_mixed_program,
    .frames = {{"benchmark::", loop_calls.library, "benchmark::RunSpecifiedBenchmarks"}}};

}  // namespace caseprof::suites
