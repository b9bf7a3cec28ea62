#include "suites/criterion/criterion_report.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "os/files.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

// The middle one of each benchmark's three figures. Nothing for one that measures something other than time.
std::vector<std::optional<double>> criterion_estimates(const std::string& output) {
  static const RE2 line(R"(time: +\[\S+ \S+ +([\d.]+) (\S+) +\S+ \S+\])", RE2::Latin1);
  const std::map<std::string, double> units{{"ps", 1e-3}, {"ns", 1},   {"us", 1e3},
                                            {"µs", 1e3},  {"ms", 1e6}, {"s", 1e9}};
  std::vector<std::optional<double>> estimates;
  double number = 0;
  std::string unit;
  for (re2::StringPiece rest(output); RE2::FindAndConsume(&rest, line, &number, &unit);)
    estimates.push_back(units.contains(unit) ? std::optional(number * units.at(unit)) : std::nullopt);
  return estimates;
}

// Zero if the program keeps its results elsewhere.
std::int64_t sampled_iterations(const std::filesystem::path& folder) {
  double sum = 0;
  std::error_code ignored;
  for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(folder, ignored)) {
    if (file.filename() != "sample.json" || file.parent_path().filename() != "new") continue;
    const auto sample = nlohmann::json::parse(os::read_file(file), nullptr, false);
    if (!sample.contains("iters")) continue;
    for (const nlohmann::json& count : sample["iters"]) sum += count.is_number() ? count.get<double>() : 0;
  }
  return std::llround(sum);
}

}  // namespace

Verdict judge_criterion_run(const Case& selected, int namesakes, const Attempt& attempt) {
  static const RE2 warm_up(R"(\n?Completed (\d+) iterations in \d+ nanoseconds[^\n]*\n)", RE2::Latin1);
  std::string output = os::read_file(attempt.output_file);
  const std::vector<std::optional<double>> estimates = criterion_estimates(output);
  if (std::ssize(estimates) != namesakes)
    return failure(
        fmt::format("the program listed {} of this name, but measured {}", namesakes, estimates.size()));
  std::int64_t warm_up_iterations = 0;
  RE2::PartialMatch(output, warm_up, &warm_up_iterations);
  if (RE2::GlobalReplace(&output, warm_up, "") > 0) os::write_file(attempt.output_file, output);

  const std::optional<double> estimate = estimates.at(selected.id.occurrence - 1);
  if (!estimate) return {.warnings = {"Its measurement is not of time, so there is no time per iteration."}};
  const std::int64_t iterations = namesakes == 1 ? sampled_iterations(attempt.result_file) : 0;
  Verdict verdict{.benchmark = {{.name = selected.id.name,
                                 .iterations = iterations,
                                 .real_time_ns = *estimate,
                                 .cpu_time_ns = std::numeric_limits<double>::quiet_NaN()}},
                  .facts = {.goes_by_real_time = true}};
  if (iterations > 0 && warm_up_iterations > 0)
    verdict.loops.all_iterations = iterations + warm_up_iterations;
  return verdict;
}

}  // namespace caseprof::suites
