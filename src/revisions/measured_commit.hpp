#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compare/observation.hpp"
#include "results/result_folder.hpp"
#include "revisions/commit.hpp"

namespace caseprof::revisions {

// What a history's commits have in common. Those of different series are never compared.
struct Series {
  std::string command;  // the program, its arguments and the choice of cases
  std::string counter;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied "!= 0" for a pointer test
  auto operator<=>(const Series&) const = default;
};

struct MeasuredFunction {
  std::string name;
  std::string file;
  std::uint32_t line = 0;  // its costliest
  double self = 0;         // shares of the metric
  double inclusive = 0;
  std::uint32_t depth = 0;
};

struct MeasuredMetric {
  compare::MetricKind kind;
  double value = 0;
  bool is_exact = false;
  std::vector<double> repeats;
  std::vector<MeasuredFunction> functions;  // the program's own that cost most
};

struct MeasuredCase {
  results::CaseId id;
  std::string status;
  bool is_per_iteration = false;
  std::int64_t counted_iterations = 0;
  std::vector<MeasuredMetric> metrics;  // none unless it passed
};

// All that a history keeps of one commit.
struct MeasuredCommit {
  Series series;
  Commit commit;
  std::string skipped;    // why it has no cases
  std::string compilers;  // as the program names them
  std::vector<MeasuredCase> cases;
};

// The cases of a run. `in_repository` gives the path to keep for a source file.
std::vector<MeasuredCase> measured_cases(const results::ResultFolder& folder,
                                         const std::function<std::string(const std::string&)>& in_repository);

// Empty if the file does not say.
std::string compilers_of(const std::filesystem::path& program);

}  // namespace caseprof::revisions
