#include "compare/observation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/benchmark_facts.hpp"
#include "formats/quantity.hpp"
#include "results/notice_sums.hpp"
#include "results/profile_file.hpp"
#include "results/stored_case.hpp"

namespace caseprof::compare {
namespace {

class Observer {
 public:
  Observer(const std::filesystem::path& folder, const results::CaseRecord& record, Names& names)
      : folder_(folder), record_(record), names_(names) {}

  Observation observe() && {
    observation_ = {record_.status, record_.reason, !record_.benchmark.empty()};
    if (record_.status != results::Status::passed) return std::move(observation_);
    add_times();
    for (const results::ProfileSummary& summary : record_.profiles) {
      if (summary.profiler == "heap" || summary.profiler == "calls") add_counts(summary);
      if (summary.profiler == "counters") add_counters(summary);
    }
    return std::move(observation_);
  }

 private:
  std::optional<profile::Profile> profile_of(const std::string& profiler) const {
    const results::ProfileSummary* summary = record_.summary_of(profiler);
    if (summary == nullptr || !summary->has_stacks()) return std::nullopt;
    return results::read_stored_profile(folder_, profiler);
  }

  static double at_least_one(std::int64_t count) {
    return static_cast<double>(std::max<std::int64_t>(count, 1));
  }
  double runs() const { return at_least_one(record_.runs); }
  double runs_of(const results::ProfileSummary& summary) const {
    return at_least_one(summary.own_runs.value_or(record_.runs));
  }
  double rounds() const {
    return at_least_one(std::ssize(results::case_folders_in(folder_ / results::rounds_folder)));
  }

  // For one iteration of each of its benchmarks, of which a Catch2 test may hold several.
  double reported(double results::BenchmarkResult::*time) const {
    for (const std::string_view aggregate : {"", "median", "mean"}) {
      std::map<std::string_view, std::vector<double>> times_by_name;
      for (const results::BenchmarkResult& row : record_.benchmark) {
        if (row.aggregate == aggregate) times_by_name[row.name].push_back(row.*time);
      }
      double sum = 0;
      for (auto& [name, times] : times_by_name) sum += median_of(std::move(times));
      if (!times_by_name.empty()) return sum;
    }
    return 0;
  }

  void add(MetricKind kind, double value, const std::optional<profile::Profile>& profile,
           bool is_exact = false) {
    Measure& measure = observation_.measures.emplace_back(Measure{std::move(kind), value, is_exact});
    const auto metric = profile ? profile->find_metric(measure.kind.in_profile) : std::nullopt;
    if (metric) {
      measure.shares = split_by_function(*profile, *metric, record_.id.suite, names_);
    } else {
      measure.kind.profiler.clear();
    }
  }

  void add_times() {
    const auto cpu = profile_of("cpu");
    const bool has_wall = record_.summary_of("wall") != nullptr;
    if (!observation_.is_per_iteration) {
      add({"cpu", "nanoseconds", "cpu", "cpu"}, static_cast<double>(record_.cpu_ns()) / runs(), cpu);
      if (has_wall)
        add({"wall", "nanoseconds", "wall", "wall"}, static_cast<double>(record_.wall_ns) / runs(),
            profile_of("wall"));
      return;
    }
    const bool is_by_real_time = goes_by_real_time(record_);
    const double real_ns = reported(&results::BenchmarkResult::real_time_ns);
    double cpu_ns = reported(&results::BenchmarkResult::cpu_time_ns);
    const results::ProfileSummary* summary = cpu ? record_.summary_of("cpu") : nullptr;
    if (const double iterations = summary ? iterations_behind(*summary, record_.benchmark) : 0;
        iterations > 0) {
      // The reported time leaves out the threads and processes that work for the loop.
      constexpr double beyond_rounding = 1.01;
      const double whole_ns = static_cast<double>(summary->total) / iterations;
      if (whole_ns > beyond_rounding * mean_reported_cpu_ns(record_.benchmark)) cpu_ns = whole_ns;
      if (!summary->own_runs) timed_iterations_ = iterations;
    }
    add({is_by_real_time ? "real_time" : "cpu", "nanoseconds", "cpu", "cpu"},
        is_by_real_time ? real_ns : cpu_ns, cpu);
    observation_.measures.back().is_of_timed_loop = summary && summary->timed_loop_only;
    if (has_wall && !is_by_real_time) add({"wall", "nanoseconds"}, real_ns, std::nullopt);
    if (summary && !summary->timed_loop_only) {
      observation_.warnings.emplace_back(
          "Functions' costs are their shares of the whole case, with its set-up, not of the timed loop.");
    }
  }

  // How many runs or iterations the profiler's totals stand for, and whether that is exact; zero if unknown.
  std::pair<double, bool> divisor_of(const results::ProfileSummary& summary) {
    if (!observation_.is_per_iteration) {
      const bool shares_process = record_.framework == "gtest" && runs_of(summary) > rounds();
      if (shares_process) {
        observation_.warnings.emplace_back(
            "Under --min-time, the counts of the program's start-up are spread over a number of runs that "
            "varies. Leave it out for exact counts.");
      }
      return {runs_of(summary), !shares_process};
    }
    // The rows are those of each round's first run.
    if (const auto iterations = fixed_iterations(record_))
      return {*iterations * runs_of(summary) / rounds(), true};
    // Each pass chooses its own number.
    if (summary.timed_loop_only && timed_iterations_ > 0 && !summary.own_runs)
      return {timed_iterations_, false};
    const char* const advice =
        std::isnan(record_.benchmark.front().cpu_time_ns) ? "Count in a test without BENCHMARK."
        : summary.profiler == "heap"
            ? "Fix that number with Iterations(N), or record cpu too, in the same pass."
            : "Fix that number with Iterations(N).";
    observation_.warnings.push_back(
        fmt::format("The {} profile is left out, as the number of iterations behind it is unknown. {}",
                    summary.profiler, advice));
    return {0, false};
  }

  void add_counts(const results::ProfileSummary& summary) {
    const auto profile = profile_of(summary.profiler);
    const auto [divisor, is_exact] = profile ? divisor_of(summary) : std::pair(0.0, false);
    if (divisor == 0) return;
    for (std::size_t index = 0; index < profile->metrics().size(); ++index) {
      const profile::Metric& metric = profile->metrics()[index];
      if (metric.name == "time" || metric.name == "inuse_objects") continue;
      // A peak is no sum, and what a benchmark keeps does not follow its iterations.
      const bool is_level =
          metric.name == "peak_space" || (metric.name == "inuse_space" && observation_.is_per_iteration);
      add({metric.name, metric.unit, summary.profiler, metric.name},
          static_cast<double>(profile->total(index)) / (is_level ? 1 : divisor), profile,
          is_exact && profile->period == 0);
      observation_.measures.back().is_of_timed_loop = summary.timed_loop_only;
    }
  }

  void add_counters(const results::ProfileSummary& summary) {
    const double divisor = divisor_of(summary).first;
    for (const results::Figure& figure : summary.figures) {
      if (!figure.value || divisor == 0 || figure.name == "task-clock") continue;
      // The others follow the machine's load and the layout of memory as much as the code.
      const bool can_regress = figure.name == "instructions";
      add({figure.name, figure.unit, "", "", can_regress}, static_cast<double>(*figure.value) / divisor,
          std::nullopt);
    }
  }

  const std::filesystem::path& folder_;
  const results::CaseRecord& record_;
  Names& names_;
  Observation observation_;
  double timed_iterations_ = 0;
};

}  // namespace

const Measure* Observation::find(std::string_view name) const {
  const auto found = std::ranges::find(
      measures, name, [](const Measure& measure) -> std::string_view { return measure.kind.name; });
  return found == measures.end() ? nullptr : &*found;
}

Observation observe(const std::filesystem::path& case_folder, const results::CaseRecord& record,
                    Names& names) {
  Observation observation = Observer(case_folder, record, names).observe();
  observation.notices = warnings_in(all_notices_of(record));
  return observation;
}

Observation observe(const profile::Profile& imported, Names& names) {
  Observation observation;
  for (std::size_t index = 0; index < imported.metrics().size(); ++index) {
    const auto& [name, unit] = imported.metrics()[index];
    const auto nanoseconds = formats::nanoseconds_in(unit);
    const int decimals = formats::decimals_in(unit);
    const bool is_counted = name == "calls" || name.ends_with("_objects") || name.ends_with("_space");
    Measure measure{
        {name,
         nanoseconds    ? "nanoseconds"
         : decimals > 0 ? "count"
                        : unit,
         "imported", name},
        static_cast<double>(imported.total(index)) * nanoseconds.value_or(1) / std::pow(10, decimals),
        is_counted && imported.period == 0};
    measure.shares = split_by_function(imported, index, "", names);
    if (name == "samples" && decimals == 0) measure.shares.samples = measure.value;
    observation.measures.insert(
        index == imported.default_metric ? observation.measures.begin() : observation.measures.end(),
        std::move(measure));
  }
  return observation;
}

}  // namespace caseprof::compare
