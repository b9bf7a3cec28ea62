#include "compare/observed_case.hpp"

#include <algorithm>

#include "compare/case_change.hpp"

namespace caseprof::compare {

void ObservedCase::add_round(const std::filesystem::path& folder, const results::StoredCase& round,
                             Names& names) {
  rounds.push_back(observe(folder, round.record, names));
  for (const results::StoredCase& stored : round.sections) {
    results::CaseRecord record = stored.record;
    record.id.suite = round.record.id.suite;  // by which the program's nameless code is known
    Section& section = sections[{record.id.name, record.id.occurrence}];
    section.folder_name = stored.folder.filename();
    section.rounds.push_back(observe(folder / results::sections_folder / section.folder_name, record, names));
  }
}

Rules shared_with_sections(Rules rules, const ObservedCase& before, const ObservedCase& after) {
  rules.case_count *= 1 + std::ranges::count_if(after.sections, [&before](const auto& section) {
                        return before.sections.contains(section.first);
                      });
  return rules;
}

bool is_settled_with_sections(const ObservedCase& before, const ObservedCase& after, const Rules& rules,
                              const Names& names) {
  const Rules shared = shared_with_sections(rules, before, after);
  if (!is_settled({before.rounds, after.rounds}, shared, names)) return false;
  if (side_of(before.rounds).status != results::Status::passed ||
      side_of(after.rounds).status != results::Status::passed)
    return true;
  return std::ranges::all_of(after.sections, [&](const auto& section) {
    const std::vector<Observation>& now = section.second.rounds;
    const auto then = before.sections.find(section.first);
    return then == before.sections.end() || then->second.rounds.size() < before.rounds.size() ||
           now.size() < after.rounds.size() || is_settled({then->second.rounds, now}, shared, names);
  });
}

}  // namespace caseprof::compare
