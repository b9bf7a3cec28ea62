#include "compare/folders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compare/case_change.hpp"
#include "compare/cause.hpp"
#include "compare/matching.hpp"
#include "os/error.hpp"
#include "results/result_folder.hpp"

namespace caseprof::compare {
namespace {

namespace fs = std::filesystem;

// A case that cannot be read must not pass for one that was added or removed.
void require_no_problems(const fs::path& root, const std::vector<std::string>& problems) {
  if (problems.empty()) return;
  throw os::Error(
      fmt::format("cannot compare {}. {} Record it again, or remove it.", root.string(), problems.front()));
}

struct StoredSide {
  StoredSide(fs::path folder, const std::function<bool(const std::string&)>& is_chosen)
      : root(std::move(folder)), content(results::ResultFolder::read_case_or_all(root)) {
    require_no_problems(root, content.problems);
    std::erase_if(content.cases,
                  [&](const results::StoredCase& stored) { return !is_chosen(stored.record.id.name); });
    for (const results::StoredCase& stored : content.cases)
      listed.push_back({stored.record.id, stored.record.framework});
  }

  std::vector<Observation> observe_rounds(std::size_t index, Names& names) const {
    std::vector<std::string> problems;
    const results::StoredCase& whole = content.cases[index];
    std::vector<results::StoredCase> rounds =
        results::ResultFolder::read_rounds(root, whole.folder, problems);
    require_no_problems(root, problems);
    if (rounds.empty()) rounds.push_back(whole);
    std::vector<Observation> observations;
    observations.reserve(rounds.size());
    for (const results::StoredCase& round : rounds)
      observations.push_back(observe(root / round.folder, round.record, names));
    return observations;
  }

  void locate(std::size_t index, Side& side) const {
    side.folder = root / content.cases[index].folder;
    side.program = listed[index].id.suite;
  }

  std::string option(const std::string& name) const {
    const auto found = content.run.options.find(name);
    return found == content.run.options.end() ? "" : found->second;
  }

  fs::path root;
  results::FolderContent content;
  std::vector<Listed> listed;
};

std::vector<std::string> differences_between(const StoredSide& before, const StoredSide& after) {
  std::vector<std::string> warnings;
  const auto check = [&](std::string_view start, const std::string& what, const std::string& then,
                         const std::string& now) {
    const auto shown = [](const std::string& value) {
      return value.empty() ? "not given" : "'" + value + "'";
    };
    if (then != now)
      warnings.push_back(fmt::format("{} differ, which may change the costs: {} was {} and is {}.", start,
                                     what, shown(then), shown(now)));
  };
  const results::RunContext& then = before.content.context;
  const results::RunContext& now = after.content.context;
  check("The machines", "the host", then.host, now.host);
  check("The machines", "the processor", then.cpu_model, now.cpu_model);
  check("The machines", "the number of CPUs", std::to_string(then.cpus), std::to_string(now.cpus));
  check("The machines", "the kernel", then.kernel_version, now.kernel_version);
  check("The machines", "the C library", then.libc_version, now.libc_version);
  for (const char* name : {"profile", "frequency", "engine", "heap-exact", "clock", "tracepoint", "threads",
                           "builtins", "whole-case", "separate-passes", "min-time", "jobs", "wrap"}) {
    check("The options", std::string("--") + name, before.option(name), after.option(name));
  }
  return warnings;
}

CaseChange compare_match(const Match& match, const StoredSide& before, const StoredSide& after,
                         const Rules& rules) {
  Names names;
  const auto rounds_of = [&names](const StoredSide& side, std::optional<std::size_t> index) {
    return index ? side.observe_rounds(*index, names) : std::vector<Observation>();
  };
  const std::vector<Observation> then = rounds_of(before, match.before);
  const std::vector<Observation> now = rounds_of(after, match.after);
  CaseChange change = match.is_common() ? compare_case({then, now}, rules, names)
                      : match.after     ? CaseChange{.after = side_of(now), .verdict = Verdict::added}
                                        : CaseChange{.before = side_of(then), .verdict = Verdict::removed};
  change.id = match.after ? after.listed[*match.after].id : before.listed[*match.before].id;
  if (match.before) before.locate(*match.before, *change.before);
  if (match.after) after.locate(*match.after, *change.after);
  locate_causes(change);
  return change;
}

void mark_namesakes(std::vector<CaseChange>& cases) {
  std::map<std::string_view, std::set<std::string_view>> suites_by_name;
  for (const CaseChange& change : cases) suites_by_name[change.id.name].insert(change.id.suite);
  for (CaseChange& change : cases) change.has_namesake = suites_by_name[change.id.name].size() > 1;
}

void put_worst_first(std::vector<CaseChange>& cases) {
  std::ranges::stable_sort(cases, {}, [](const CaseChange& change) {
    constexpr std::array order{Verdict::slower, Verdict::faster,  Verdict::inconclusive,
                               Verdict::added,  Verdict::removed, Verdict::same};
    const double size = change.metrics.empty() ? 0 : std::abs(change.metrics.front().cost.change.value);
    return std::tuple(!change.now_fails(), !change.is_regression(),
                      std::ranges::find(order, change.verdict) - order.begin(), -size);
  });
}

}  // namespace

Comparison compare_folders(const fs::path& before, const fs::path& after, double threshold,
                           const std::function<bool(const std::string&)>& is_chosen) {
  const StoredSide then(before, is_chosen);
  const StoredSide now(after, is_chosen);
  const std::vector<Match> matches = match_cases(then.listed, now.listed, before, after);
  Comparison comparison{before, after, {.threshold = threshold}, {}, differences_between(then, now)};
  for (const StoredSide* side : {&then, &now}) {
    for (const std::string& caveat : side->content.caveats())
      comparison.warnings.push_back(fmt::format("{}: {}", side->root.string(), caveat));
  }
  comparison.rules.case_count = std::ranges::count_if(matches, &Match::is_common);
  comparison.rules.is_paired = !now.option(pairing_option).empty() &&
                               then.option(pairing_option) == now.option(pairing_option) &&
                               !fs::equivalent(before, after);
  for (const Match& match : matches)
    comparison.cases.push_back(compare_match(match, then, now, comparison.rules));
  comparison.has_several_suites = now.listed.front().id.suite != now.listed.back().id.suite;
  mark_namesakes(comparison.cases);
  put_worst_first(comparison.cases);
  return comparison;
}

}  // namespace caseprof::compare
