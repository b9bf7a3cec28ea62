#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "profile/profile.hpp"

namespace caseprof::compare {

enum class NameId : std::uint32_t {};

struct FunctionName {
  std::string text;

  auto key() const { return std::tie(text); }
  bool operator==(const FunctionName&) const = default;
};
using Names = profile::Interner<NameId, FunctionName>;

// What a function is matched by. Nameless ones are known by addresses, which move, so each file's are one.
std::string matching_name(const profile::Function& function, const std::string& program);

// Parts of a measure, from 0 to 1.
struct FunctionShare {
  NameId name{};
  double self = 0;
  double inclusive = 0;
  double inlined = 0;  // of `inclusive`, the part in which it was inlined into its caller
};

struct Measure {
  MetricKind kind;
  double value = 0;
  bool is_exact = false;  // counted, not timed or sampled
  double samples = 0;     // behind the functions' shares, if they are sampled
  std::vector<FunctionShare> functions;
  bool is_of_timed_loop = false;  // else a benchmark's set-up is in it, or in its functions' shares
};

// What one round of a case cost.
struct Observation {
  results::Status status = results::Status::passed;
  std::string reason;
  bool is_per_iteration = false;
  std::vector<Measure> measures;  // the first is the case's cost; none unless it passed
  std::vector<std::string> warnings;

  const Measure* find(std::string_view name) const;
};

// Throws, naming the file, if a profile cannot be read.
Observation observe(const std::filesystem::path& case_folder, const results::CaseRecord& record,
                    Names& names);
// A profile from elsewhere is one round, and its default metric the cost.
Observation observe(const profile::Profile& imported, Names& names);

// The self cost of each stack. On the wall clock that is the main thread's alone, as only it adds up to the
// elapsed time.
std::vector<std::int64_t> measured_by_stack(const profile::Profile& profile, std::size_t metric);

}  // namespace caseprof::compare
