#include "compare/folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "compare/case_change.hpp"
#include "compare/cause.hpp"
#include "compare/matching.hpp"
#include "compare/observed_case.hpp"
#include "os/error.hpp"
#include "results/packed_rounds.hpp"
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
  }

  bool shared_work_fails() const {
    return std::ranges::any_of(content.cases, [](const results::StoredCase& stored) {
      return stored.record.facts.is_shared_work && is_failure(stored.record.status);
    });
  }

  // What a session does for all its tests grows with their number, so it is no regression.
  void list(bool keeps_shared_work) {
    const auto is_shared = [](const results::StoredCase& stored) {
      return stored.record.facts.is_shared_work;
    };
    if (!keeps_shared_work && !std::ranges::all_of(content.cases, is_shared))
      std::erase_if(content.cases, is_shared);
    for (const results::StoredCase& stored : content.cases)
      listed.push_back({stored.record.id, stored.record.facts.is_named_after_file});
  }

  ObservedCase observe_rounds(std::size_t index, Names& names) const {
    std::vector<std::string> problems;
    const results::StoredCase& whole = content.cases[index];
    std::vector<results::StoredCase> rounds =
        results::ResultFolder::read_rounds(root, whole.folder, problems);
    require_no_problems(root, problems);
    const std::vector<results::PackedRound> packed = results::read_packed_rounds(root / whole.folder);
    if (rounds.empty() && packed.empty()) rounds.push_back(whole);
    // By number, since builds that took turns are compared round by round, however each is stored.
    ObservedCase observed;
    const auto is_lower = [](const std::string& one, const std::string& other) {
      return one.size() != other.size() ? one.size() < other.size() : one < other;
    };
    std::map<std::string, std::function<void()>, decltype(is_lower)> in_order;
    for (const results::PackedRound& round : packed) {
      in_order[round.number] = [&] {
        observed.rounds.push_back(
            observe(round.record, std::bind_front(&results::PackedRound::read_profile, &round), names));
      };
    }
    for (const results::StoredCase& round : rounds)
      in_order[round.folder.filename()] = [&] { observed.add_round(root / round.folder, round, names); };
    for (const auto& [number, add] : in_order) add();
    return observed;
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
  for (const char* name :
       {"profile", "frequency", "engine", "heap-exact", "clock", "tracepoint", "threads", "builtins",
        "whole-case", "separate-passes", "one-process", "min-time", "jobs", "wrap"}) {
    check("The options", std::string("--") + name, before.option(name), after.option(name));
  }
  return warnings;
}

// A case, or a section within it, in one build.
struct Subject {
  std::span<const Observation> rounds;  // none if that build lacks it
  fs::path folder;
  std::string program;

  Subject section(const ObservedCase& observed, const ObservedCase::SectionId& id) const {
    const auto found = observed.sections.find(id);
    if (found == observed.sections.end()) return {};
    return {found->second.rounds, folder / results::sections_folder / found->second.folder_name, program};
  }
  void locate(std::optional<Side>& side) const {
    if (side) std::tie(side->folder, side->program) = std::tie(folder, program);
  }
};

CaseChange compare_subjects(results::CaseId id, const Subject& then, const Subject& now, const Rules& rules,
                            const Names& names) {
  CaseChange change =
      then.rounds.empty()  ? CaseChange{.after = side_of(now.rounds), .verdict = Verdict::added}
      : now.rounds.empty() ? CaseChange{.before = side_of(then.rounds), .verdict = Verdict::removed}
                           : compare_case({then.rounds, now.rounds}, rules, names);
  change.id = std::move(id);
  then.locate(change.before);
  now.locate(change.after);
  locate_causes(change);
  return change;
}

// Adds the case's row and, if both builds have it, one for each of its sections.
void compare_match(const Match& match, const StoredSide& before, const StoredSide& after,
                   Comparison& comparison) {
  Names names;
  const auto subject_of = [&names](const StoredSide& side, std::optional<std::size_t> index,
                                   ObservedCase& observed) {
    if (!index) return Subject{};
    observed = side.observe_rounds(*index, names);
    return Subject{observed.rounds, side.root / side.content.cases[*index].folder,
                   side.listed[*index].id.suite};
  };
  ObservedCase old_case;
  ObservedCase new_case;
  const Subject then = subject_of(before, match.before, old_case);
  const Subject now = subject_of(after, match.after, new_case);
  const Rules rules = shared_with_sections(comparison.rules, old_case, new_case);
  const results::CaseId id = match.after ? after.listed[*match.after].id : before.listed[*match.before].id;
  comparison.cases.push_back(compare_subjects(id, then, now, rules, names));
  if (!match.is_common()) return;

  std::set<ObservedCase::SectionId> sections;
  for (const ObservedCase* observed : {&old_case, &new_case}) {
    for (const auto& section : observed->sections) sections.insert(section.first);
  }
  for (const ObservedCase::SectionId& section : sections) {
    const auto& [name, occurrence] = section;
    const std::string title =
        fmt::format("{} > {}{}", id.name, name, occurrence > 1 ? fmt::format(" #{}", occurrence) : "");
    comparison.cases.push_back(compare_subjects({id.suite, title, id.occurrence},
                                                then.section(old_case, section),
                                                now.section(new_case, section), rules, names));
  }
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
    return std::tuple(!change.now_fails(), !change.is_regression(), !change.is_suspect(),
                      std::ranges::find(order, change.verdict) - order.begin(), -size);
  });
}

}  // namespace

Comparison compare_folders(const fs::path& before, const fs::path& after, double threshold,
                           const std::function<bool(const std::string&)>& is_chosen) {
  StoredSide then(before, is_chosen);
  StoredSide now(after, is_chosen);
  const bool keeps_shared_work = then.shared_work_fails() || now.shared_work_fails();
  for (StoredSide* side : {&then, &now}) side->list(keeps_shared_work);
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
  for (const Match& match : matches) compare_match(match, then, now, comparison);
  comparison.has_several_suites = now.listed.front().id.suite != now.listed.back().id.suite;
  mark_namesakes(comparison.cases);
  put_worst_first(comparison.cases);
  return comparison;
}

}  // namespace caseprof::compare
