#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/case_record.hpp"

namespace caseprof::compare {

struct Listed {
  results::CaseId id;
  bool is_named_after_file = false;
};

// Indices of one case on the two sides. At least one is set.
struct Match {
  std::optional<std::size_t> before;
  std::optional<std::size_t> after;

  bool is_common() const { return before && after; }
};

// Without the parameters that a framework has printed as a pointer, or as bytes that may hold one.
std::string lasting_name(std::string name);

// Two builds of a program often have different file names, so suites need to agree only where a name is
// ambiguous. Throws, naming the sides, if they have no case in common.
std::vector<Match> match_cases(const std::vector<Listed>& before, const std::vector<Listed>& after,
                               const std::string& old_name, const std::string& new_name);

}  // namespace caseprof::compare
