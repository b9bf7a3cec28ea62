#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/metric.hpp"
#include "results/notice.hpp"
#include "text/table.hpp"

namespace caseprof::results {

struct CaseId {
  std::string suite;
  std::string name;    // exactly as the framework lists it
  int occurrence = 1;  // 2 for the second case of that name, and so on

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied "!= 0" for a pointer test
  auto operator<=>(const CaseId&) const = default;
};

enum class Status : std::uint8_t { passed, failed, crashed, timeout, skipped, interrupted };

inline constexpr std::array all_statuses{Status::passed,  Status::failed,  Status::crashed,
                                         Status::timeout, Status::skipped, Status::interrupted};

std::string_view name_of(Status status);

// Failed, crashed or timed out.
bool is_failure(Status status);
// The higher, the worse: a failure, then an interrupt, then a pass, then a skip.
int severity(Status status);

// One row that a benchmark reported about itself.
struct BenchmarkResult {
  std::string name;
  std::string aggregate;  // "mean", "median" and so on; empty for a measured run
  std::string label;
  std::int64_t iterations = 0;
  double real_time_ns = 0;  // per iteration
  double cpu_time_ns = 0;
  std::map<std::string, double> counters;
  int occurrence = 1;  // 2 for the case's second benchmark of that name; repetitions of one share a number
};

// What a suite knows of how its case ran.
struct CaseFacts {
  bool is_named_after_file = false;        // so another build's may have another name
  bool runs_share_process = false;         // and with it one start-up
  bool is_shared_work = false;             // no test, but what a session does for all of its tests
  bool goes_by_real_time = false;          // a benchmark whose author chose that clock, or that has no other
  std::optional<double> fixed_iterations;  // of a benchmark in one run, if its author fixed them
};

// How a sampled profile was taken, and how much it missed.
struct Sampling {
  std::string engine;
  double frequency_hz = 0;
  std::int64_t samples = 0;
  std::int64_t lost_samples = 0;
  std::int64_t truncated_samples = 0;
  std::int64_t unsampled_ns = 0;
  // Of a part of a recording: what its samples stand for beyond its own time. That is other parts' unsampled
  // time.
  std::optional<std::int64_t> surplus_ns;

  void add_counts(const Sampling& other);
  double truncated_share() const {
    return samples == 0 ? 0 : static_cast<double>(truncated_samples) / static_cast<double>(samples);
  }
};

// What one of the program's own functions costs, with the libraries that it calls.
struct FunctionCost {
  std::string function;
  std::int64_t self = 0;
};

// CPU time in one iteration of a benchmark.
struct IterationCost {
  std::string function;
  double self_ns = 0;
  double inclusive_ns = 0;
};

// One total of a profiler, without stacks.
struct Figure {
  std::string name;
  std::string unit;
  std::optional<std::int64_t> value;  // none if it could not be measured
  profile::Meaning meaning;
};

// Appends those that it lacks.
void add_new_texts(std::vector<std::string>& texts, const std::vector<std::string>& more);

// Gives rows of one name rising occurrences.
void number_namesakes(std::vector<BenchmarkResult>& rows);

// What executions of their own counted, for one run of a test or one iteration of a benchmark.
struct Counts {
  std::string counter;                      // counts are comparable only if this is the same
  std::int64_t iterations = 0;              // that each thread of a benchmark ran for them
  std::vector<std::vector<double>> totals;  // for each execution, by metric
};

// What the pages say about one profile without opening it.
struct ProfileSummary {
  std::string profiler;  // also the stem of its files
  std::string metric;
  std::string unit;
  std::int64_t total = 0;
  std::string hottest_function;  // empty if nothing was seen
  std::int64_t hottest_self = 0;
  std::optional<Sampling> sampling;
  std::vector<std::string> files;  // in the case's folder; none if the profiler observed nothing
  Notices notices;
  bool timed_loop_only = false;
  std::vector<IterationCost> per_iteration;       // the costliest functions, by their own time
  std::optional<std::int64_t> main_thread_total;  // if the hottest function is that thread's
  std::vector<std::string> distorted_by;          // other profilers of the same execution
  std::optional<std::int64_t> own_runs;           // of a later pass, which the case's times do not cover
  // For a profiler without stacks: a few words for the case's line, its totals, and the start of its
  // findings.
  std::string headline;
  std::vector<Figure> figures;
  std::vector<text::Table> tables;
  std::vector<FunctionCost> costs;       // the largest, however few samples they rest on
  std::vector<profile::Metric> metrics;  // of its stacks
  double iterations = 0;                 // of the timed loop, that `total` stands for; zero if unknown
  std::int64_t loop_iterations = 0;      // likewise, if the framework told of every one
  std::optional<Counts> counts;

  bool has_stacks() const;
  // What `hottest_self` is a part of.
  std::int64_t hottest_whole() const { return main_thread_total.value_or(total); }
};

// The run that made a result.
struct RunStamp {
  std::string started;  // empty if it is not known
  std::vector<std::string> command;
};

// How often a section ran in its process, and which of those runs a result holds.
struct SectionRuns {
  std::int64_t number = 0;  // from 1; 0 for their sum
  std::int64_t count = 0;
};

// The content of case.json.
struct CaseRecord {
  CaseId id;
  std::string framework;
  std::string program;  // whose case it is, as absolute paths; empty if the user gave the case its identity
  std::string code;  // the same for the same executables, libraries and scripts; empty if they are not known
  std::optional<std::string> own_suite;  // if it has made way for another program's suite of that name
  RunStamp run;                          // set when the result is stored
  std::optional<SectionRuns> section_runs;
  Status status = Status::passed;
  std::string reason;  // why the status is not `passed`
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::string rerun;     // a shell line that runs this case alone
  std::string finished;  // as `utc_now` gives it; if empty, case.json gets the time at which it is written

  // Times cover all `runs` of the case, as the profiles do.
  std::int64_t runs = 0;
  std::int64_t wall_ns = 0;
  std::int64_t user_ns = 0;
  std::int64_t system_ns = 0;
  std::int64_t peak_memory_bytes = 0;

  std::vector<BenchmarkResult> benchmark;
  std::vector<ProfileSummary> profiles;
  Notices notices;
  CaseFacts facts;

  // Null if no profile's stacks divide that time.
  const ProfileSummary* summary_of(profile::Splits splits) const;
  // Null if that profiler was not chosen.
  const ProfileSummary* summary_of(std::string_view profiler) const;
  std::int64_t cpu_ns() const { return user_ns + system_ns; }
};

}  // namespace caseprof::results
