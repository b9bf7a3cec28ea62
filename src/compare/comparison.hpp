#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compare/rank_interval.hpp"
#include "profile/profile.hpp"
#include "results/case_record.hpp"

// What a comparison found. Every change is a fraction of the case's old cost in that metric.
namespace caseprof::compare {

enum class Verdict : std::uint8_t { slower, faster, same, inconclusive, added, removed };
// What became of a function.
enum class Fate : std::uint8_t { kept, appeared, vanished, inlined, no_longer_inlined };

std::string_view name_of(Verdict verdict);
std::string_view name_of(Fate fate);

struct Rules {
  double threshold = 0.03;  // the smallest change that counts
  double alpha = 0.05;      // the chance that any case's interval misses
  std::size_t case_count = 1;
  bool is_paired = false;   // the sides ran in turns, and rounds were added as needed
  bool is_hurried = false;  // further rounds go only to cases in real doubt
};

struct CostChange {
  double before = 0;  // in the metric's unit
  double after = 0;
  Estimate change;
};

struct FunctionChange {
  std::string name;
  Fate fate = Fate::kept;
  CostChange self;
  CostChange inclusive;
  std::uint32_t depth = 0;
  bool is_own = false;
};

// The deepest of the program's own functions that explains most of a change, beyond doubt.
struct Cause {
  std::string name;
  double change = 0;  // of its inclusive cost
  std::string file;   // empty if it is not known
  std::uint32_t line = 0;
};

// How a metric bears on its case's verdict.
enum class Witness : std::uint8_t {
  none,  // it has a verdict of its own
  time,  // decides the case's, together with the count
  count,
  waiting,  // the elapsed time, where nobody asked for it: only of note if it changed by itself
};

inline constexpr const char* elapsed_time_name = "wall";

// What is measured, for one run of a test or one iteration of a benchmark.
struct MetricKind {
  std::string name;
  std::string unit;
  std::string profiler;    // whose stacks split it up; empty if none do
  std::string in_profile;  // the metric of that profile
  bool can_regress = true;
  std::string title;  // empty if the name will do
  Witness witness = Witness::none;
};

struct MetricChange {
  MetricKind kind;
  CostChange cost;  // its change is infinite if there was nothing before
  bool is_exact = false;
  bool is_repeatable = false;  // a count that was the same each time, or all but
  double standard_error = 0;   // of a noisy change between builds that took turns
  Verdict verdict = Verdict::inconclusive;
  std::string doubt;  // why it is inconclusive
  // By self cost added, largest first. A function's includes what it spends in libraries and the kernel.
  std::vector<FunctionChange> functions;
  std::vector<FunctionChange> all_functions;  // likewise, but every frame with its own cost alone
  std::optional<Cause> cause;
  std::optional<Cause> likeliest;  // in its place, for a slowdown that is not proven or has no clear cause
  bool is_suspect = false;         // undecided, but it looks worse

  bool has_changed() const { return verdict == Verdict::slower || verdict == Verdict::faster; }
  bool is_regression() const { return kind.can_regress && verdict == Verdict::slower; }
};

// Whether the count has gone far enough the same way as the time to tell why that changed.
inline bool explains(const MetricChange& count, const MetricChange& time) {
  return count.verdict == time.verdict && count.cost.change.value / time.cost.change.value > 0.25;
}

// One build's part in a case.
struct Side {
  std::filesystem::path folder;  // of the case
  std::string program;           // its suite
  results::Status status = results::Status::passed;
  std::string reason;
  std::size_t rounds = 0;
  std::shared_ptr<const profile::Profile> imported;  // in place of a folder
};

struct CaseChange {
  results::CaseId id;         // as in the new build, if it is there
  bool has_namesake = false;  // in another suite
  std::optional<Side> before;
  std::optional<Side> after;
  Verdict verdict = Verdict::inconclusive;
  std::string doubt;
  bool is_per_iteration = false;
  // The first is the one that the verdict is about. None unless both passed.
  std::vector<MetricChange> metrics;
  std::vector<std::string> warnings;

  bool now_fails() const {
    return before && after && before->status == results::Status::passed && results::is_failure(after->status);
  }
  bool is_regression() const;
  bool is_suspect() const;
  // Not for a case that one build lacks, or that both skip.
  bool is_undecided() const;
  // Null if it was not measured in both.
  const MetricChange* metric_of(Witness witness) const;
};

struct Comparison {
  std::string before;  // as the user named them
  std::string after;
  Rules rules;
  std::vector<CaseChange> cases;  // the worst first
  std::vector<std::string> warnings;
  bool has_several_suites = false;

  bool has_regression() const;
  bool has_suspect() const;
  bool has_undecided() const;
  // Whether any case passed in both builds, or has begun to fail.
  bool is_meaningful() const;
};

}  // namespace caseprof::compare
