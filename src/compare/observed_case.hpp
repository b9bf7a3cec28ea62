#pragma once

#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "compare/observation.hpp"
#include "results/stored_case.hpp"

namespace caseprof::compare {

// What the rounds of one case cost in one build, and those of each section within it.
struct ObservedCase {
  using SectionId = std::pair<std::string, int>;  // its name and occurrence
  struct Section {
    std::filesystem::path folder_name;
    std::vector<Observation> rounds;
  };

  std::vector<Observation> rounds;
  std::map<SectionId, Section> sections;

  // Throws, naming the file, if a profile cannot be read.
  void add_round(const std::filesystem::path& folder, const results::StoredCase& round, Names& names);
};

// A case shares its chance of a miss with the sections that both builds have.
Rules shared_with_sections(Rules rules, const ObservedCase& before, const ObservedCase& after);

// Whether a paired comparison needs no further rounds for the case, nor for a section that every round had.
bool is_settled_with_sections(const ObservedCase& before, const ObservedCase& after, const Rules& rules,
                              const Names& names);

}  // namespace caseprof::compare
