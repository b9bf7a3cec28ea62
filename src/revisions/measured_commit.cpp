#include "revisions/measured_commit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "analysis/own_code.hpp"
#include "compare/matching.hpp"
#include "profile/stack_walk.hpp"
#include "results/profile_file.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::revisions {
namespace {

// A function that causes a step costs at least half of the threshold on one side of it.
constexpr double least_kept_share = 0.002;
constexpr std::size_t most_kept_functions = 40;

std::vector<MeasuredFunction> costliest_functions(const compare::Measure& measure,
                                                  const compare::Names& names) {
  std::vector<MeasuredFunction> functions;
  for (const compare::FunctionShare& share : measure.shares.own) {
    if (share.is_own && share.inclusive >= least_kept_share)
      functions.push_back({.name = names[share.name].text,
                           .self = share.self,
                           .inclusive = share.inclusive,
                           .depth = share.depth});
  }
  std::ranges::stable_sort(functions, std::greater(),
                           [](const MeasuredFunction& each) { return each.self + each.inclusive / 100; });
  functions.resize(std::min(functions.size(), most_kept_functions));
  return functions;
}

void locate(std::vector<MeasuredFunction>& functions, const profile::Profile& whole,
            const std::string& metric) {
  const profile::Profile own = analysis::own_code_of(whole, analysis::Waits::merged);
  const auto costs = profile::with_callees(own, profile::self_by_stack(own, own.find_metric(metric).value()));
  std::vector<std::int64_t> by_frame(own.frames().size());
  for (std::size_t stack = 1; stack < costs.size(); ++stack)
    by_frame[profile::index_of(own.stacks()[stack].frame)] += costs[stack];
  for (MeasuredFunction& function : functions) {
    std::int64_t highest = 0;
    for (std::size_t index = 0; index < by_frame.size(); ++index) {
      const profile::Frame& frame = own.frames()[index];
      if (by_frame[index] > highest && own[frame.function].name == function.name)
        std::tie(highest, function.file, function.line) =
            std::tie(by_frame[index], own[frame.function].file, frame.line);
    }
  }
}

}  // namespace

std::vector<MeasuredCase> measured_cases(
    const results::ResultFolder& folder,
    const std::function<std::string(const std::string&)>& in_repository) {
  std::vector<MeasuredCase> cases;
  std::map<std::string, int> occurrences;
  for (const results::StoredCase& stored : folder.read().cases) {
    const results::CaseRecord& record = stored.record;
    compare::Names names;
    const compare::Observation observation = compare::observe(folder.path() / stored.folder, record, names);
    const std::string name = compare::lasting_name(record.id.name);
    MeasuredCase& measured = cases.emplace_back(MeasuredCase{
        {"", name, ++occurrences[name]}, std::string(name_of(record.status)), observation.is_per_iteration});
    for (const compare::Measure& measure : observation.measures) {
      if (measure.kind.witness == compare::Witness::waiting) continue;
      MeasuredMetric& metric = measured.metrics.emplace_back(
          MeasuredMetric{measure.kind, measure.value, measure.is_exact, measure.repeats});
      // One run's time makes no step, so its functions would never be named.
      const results::ProfileSummary* summary = record.summary_of(measure.kind.profiler);
      if (!measure.is_exact || summary == nullptr) continue;
      if (summary->counts) measured.counted_iterations = summary->counts->iterations;
      metric.functions = costliest_functions(measure, names);
      locate(metric.functions, results::read_stored_profile(folder.path() / stored.folder, *summary),
             measure.kind.in_profile);
      for (MeasuredFunction& function : metric.functions) function.file = in_repository(function.file);
    }
  }
  return cases;
}

std::string compilers_of(const std::filesystem::path& program) {
  const auto file = symbols::ElfFile::open(program);
  if (!file) return "";
  const std::vector<char> comment = file->read<char>(file->section(".comment"));
  std::istringstream texts(std::string(comment.begin(), comment.end()));
  std::set<std::string> names;
  for (std::string name; std::getline(texts, name, '\0');) names.insert(name);
  names.erase("");
  return fmt::format("{}", fmt::join(names, "; "));
}

}  // namespace caseprof::revisions
