#include "compare/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/per_iteration.hpp"
#include "results/notice_sums.hpp"
#include "results/profile_file.hpp"
#include "text/quantity.hpp"

namespace caseprof::compare {
namespace {

using profile::Splits;

MetricKind kind_of(const std::string& name, const std::string& unit, const profile::Meaning& meaning) {
  return {.name = name,
          .unit = unit,
          .can_regress = meaning.growth == profile::Growth::regression,
          .title = meaning.title};
}

bool is_compared(const profile::Meaning& meaning) {
  return meaning.growth != profile::Growth::ignored && meaning.splits == Splits::nothing;
}

double at_least_one(std::int64_t count) { return static_cast<double>(std::max<std::int64_t>(count, 1)); }

// One of a case's benchmarks. A Catch2 test may hold several.
struct ReportedTimes {
  std::string name;
  double real_ns = 0;
  double cpu_ns = 0;
};

std::vector<ReportedTimes> reported_times(const std::vector<results::BenchmarkResult>& rows) {
  std::vector<ReportedTimes> benchmarks;
  for (const std::string_view aggregate : {"", "median", "mean"}) {
    for (const std::vector<results::BenchmarkResult>& own : analysis::rows_by_benchmark(rows, aggregate)) {
      const auto median = [&own](double results::BenchmarkResult::*time) {
        std::vector<double> times(own.size());
        std::ranges::transform(own, times.begin(), time);
        return median_of(std::move(times));
      };
      const results::BenchmarkResult& first = own.front();
      benchmarks.push_back({first.name + (first.occurrence > 1 ? fmt::format(" #{}", first.occurrence) : ""),
                            median(&results::BenchmarkResult::real_time_ns),
                            median(&results::BenchmarkResult::cpu_time_ns)});
    }
    if (!benchmarks.empty()) break;
  }
  return benchmarks;
}

class Observer {
 public:
  Observer(const ReadProfile& read_profile, const results::CaseRecord& record, Names& names)
      : read_profile_(read_profile), record_(record), names_(names) {}

  Observation observe() && {
    observation_ = {record_.status, record_.reason, !record_.benchmark.empty()};
    if (record_.status != results::Status::passed) return std::move(observation_);
    if (observation_.is_per_iteration) {
      add_benchmark_times();
    } else {
      add_test_times();
    }
    observation_.measures.front().kind.witness = Witness::time;
    // Counts come first, so that another profiler's metric of the same name gives way.
    for (const results::ProfileSummary& summary : record_.profiles) {
      if (summary.counts) add_counts(summary, *summary.counts);
    }
    for (const results::ProfileSummary& summary : record_.profiles) {
      if (!summary.counts) add_totals(summary);
    }
    return std::move(observation_);
  }

 private:
  // How many runs or iterations a profiler's sums stand for.
  struct Divisor {
    double value = 0;  // zero if that is unknown
    bool is_exact = false;
  };

  double runs_of(const results::ProfileSummary& summary) const {
    return at_least_one(summary.own_runs.value_or(record_.runs));
  }

  Measure& add(MetricKind kind, double value, bool is_exact = false) {
    return observation_.measures.emplace_back(Measure{std::move(kind), value, is_exact});
  }

  void split(Measure& measure, const results::ProfileSummary& summary, const profile::Profile& profile,
             std::size_t metric) {
    measure.kind.profiler = summary.profiler;
    measure.kind.in_profile = profile.metrics()[metric].name;
    measure.shares = split_by_function(profile, metric, record_.id.suite, names_);
    measure.is_of_timed_loop = summary.timed_loop_only;
  }

  void add_time(std::string name, double time_ns, Splits splits) {
    Measure& measure = add({std::move(name), "nanoseconds"}, time_ns);
    const results::ProfileSummary* summary = record_.summary_of(splits);
    if (summary == nullptr) return;
    const profile::Profile profile = read_profile_(*summary);
    if (const auto metric = profile.find_metric(splits)) split(measure, *summary, profile, *metric);
  }

  void add_test_times() {
    const double runs = at_least_one(record_.runs);
    add_time("cpu", static_cast<double>(record_.cpu_ns()) / runs, Splits::cpu_time);
    add_time(elapsed_time_name, static_cast<double>(record_.wall_ns) / runs, Splits::elapsed_time);
    if (record_.summary_of(Splits::elapsed_time) == nullptr)
      observation_.measures.back().kind.witness = Witness::waiting;
  }

  void add_counts(const results::ProfileSummary& summary, const results::Counts& counts) {
    const profile::Profile profile = read_profile_(summary);
    observation_.counter = counts.counter;
    for (std::size_t index = 0; index < profile.metrics().size(); ++index) {
      std::vector<double> repeats;
      for (const std::vector<double>& totals : counts.totals) {
        if (index < totals.size()) repeats.push_back(totals[index]);
      }
      if (repeats.empty()) continue;
      const auto& [name, unit, meaning] = profile.metrics()[index];
      Measure& measure = add(kind_of(name, unit, meaning), median_of(repeats), true);
      split(measure, summary, profile, index);
      measure.repeats = std::move(repeats);
      if (index == profile.default_metric) measure.kind.witness = Witness::count;
    }
  }

  // The case costs one iteration of each of its benchmarks.
  void add_benchmark_times() {
    const std::vector<ReportedTimes> benchmarks = reported_times(record_.benchmark);
    double real_ns = 0;
    double cpu_ns = 0;
    for (const ReportedTimes& times : benchmarks) {
      real_ns += times.real_ns;
      cpu_ns += times.cpu_ns;
    }
    const results::ProfileSummary* sampled = record_.summary_of(Splits::cpu_time);
    if (sampled != nullptr && sampled->iterations > 0) {
      // The reported time leaves out the threads and processes that work for the loop.
      constexpr double beyond_rounding = 1.01;
      const double whole_ns = static_cast<double>(sampled->total) / sampled->iterations;
      if (whole_ns > beyond_rounding * analysis::mean_reported_cpu_ns(record_.benchmark)) cpu_ns = whole_ns;
      if (!sampled->own_runs) timed_iterations_ = sampled->iterations;
    }
    const bool is_real = record_.facts.goes_by_real_time;
    add_time(is_real ? "real_time" : "cpu", is_real ? real_ns : cpu_ns, Splits::cpu_time);
    if (!is_real && record_.summary_of(Splits::elapsed_time) != nullptr)
      add({elapsed_time_name, "nanoseconds"}, real_ns);
    if (benchmarks.size() > 1) {
      for (const ReportedTimes& times : benchmarks)
        add({"benchmark " + times.name, "nanoseconds"}, is_real ? times.real_ns : times.cpu_ns);
    }
    if (sampled != nullptr && !sampled->timed_loop_only) {
      observation_.warnings.emplace_back(
          "Functions' costs are their shares of the whole case, with its set-up, not of the timed loop.");
    }
  }

  Divisor divisor_of(const results::ProfileSummary& summary) {
    if (!observation_.is_per_iteration) {
      if (record_.facts.runs_share_process) {
        observation_.warnings.emplace_back(
            "Under --min-time, the counts of the program's start-up are spread over a number of runs that "
            "varies. Leave it out for exact counts.");
      }
      return {runs_of(summary), !record_.facts.runs_share_process};
    }
    if (const auto iterations = record_.facts.fixed_iterations) return {*iterations * runs_of(summary), true};
    if (summary.timed_loop_only && summary.loop_iterations > 0)
      return {static_cast<double>(summary.loop_iterations), true};
    // Each pass chooses its own number.
    if (summary.timed_loop_only && timed_iterations_ > 0 && !summary.own_runs) return {timed_iterations_};
    const char* const advice =
        std::isnan(record_.benchmark.front().cpu_time_ns) ? "Count in a test that has no benchmark."
        : summary.timed_loop_only ? "Fix that number with Iterations(N), or add --heap-exact."
                                  : "Fix that number with Iterations(N).";
    observation_.warnings.push_back(
        fmt::format("The {} profile is left out, as the number of iterations behind it is unknown. {}",
                    summary.profiler, advice));
    return {};
  }

  void add_totals(const results::ProfileSummary& summary) {
    const auto has_compared = [](const auto& described) {
      return std::ranges::any_of(described, [](const auto& each) { return is_compared(each.meaning); });
    };
    if (!has_compared(summary.metrics) && !has_compared(summary.figures)) return;
    const Divisor divisor = divisor_of(summary);
    const auto cost_of = [&](std::int64_t total, const profile::Meaning& meaning) {
      const double share = meaning.adds != profile::Adds::sum ? 1
                           : meaning.per == profile::Per::run ? runs_of(summary)
                                                              : divisor.value;
      return static_cast<double>(total) / share;
    };
    if (divisor.value > 0 && has_compared(summary.metrics)) {
      const profile::Profile profile = read_profile_(summary);
      for (std::size_t index = 0; index < profile.metrics().size(); ++index) {
        const auto& [name, unit, meaning] = profile.metrics()[index];
        if (!is_compared(meaning) || observation_.find(name) != nullptr) continue;
        split(add(kind_of(name, unit, meaning), cost_of(profile.total(index), meaning),
                  meaning.is_exact && divisor.is_exact && profile.period == 0),
              summary, profile, index);
      }
    }
    for (const auto& [name, unit, value, meaning] : summary.figures) {
      // A percentile holds for any number of iterations.
      const bool is_known = value && (divisor.value > 0 || meaning.adds == profile::Adds::never);
      if (is_known && is_compared(meaning) && observation_.find(name) == nullptr)
        add(kind_of(name, unit, meaning), cost_of(*value, meaning), meaning.is_exact && divisor.is_exact);
    }
  }

  const ReadProfile& read_profile_;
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
  return observe(
      record,
      [&](const results::ProfileSummary& summary) {
        return results::read_stored_profile(case_folder, summary);
      },
      names);
}

Observation observe(const results::CaseRecord& record, const ReadProfile& read_profile, Names& names) {
  Observation observation = Observer(read_profile, record, names).observe();
  observation.code = record.code;
  observation.notices = warnings_in(all_notices_of(record));
  return observation;
}

Observation observe(const profile::Profile& imported, Names& names) {
  Observation observation;
  for (std::size_t index = 0; index < imported.metrics().size(); ++index) {
    const auto& [name, unit, meaning] = imported.metrics()[index];
    const auto nanoseconds = text::nanoseconds_in(unit);
    const int decimals = text::decimals_in(unit);
    Measure measure{
        {name,
         nanoseconds    ? "nanoseconds"
         : decimals > 0 ? "count"
                        : unit,
         "imported", name, true, meaning.title},
        static_cast<double>(imported.total(index)) * nanoseconds.value_or(1) / std::pow(10, decimals),
        meaning.is_exact && imported.period == 0};
    measure.shares = split_by_function(imported, index, "", names);
    if (meaning.counts == profile::Counts::samples && decimals == 0) measure.shares.samples = measure.value;
    observation.measures.insert(
        index == imported.default_metric ? observation.measures.begin() : observation.measures.end(),
        std::move(measure));
  }
  return observation;
}

}  // namespace caseprof::compare
