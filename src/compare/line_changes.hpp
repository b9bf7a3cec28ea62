#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace caseprof::compare {

using SourceLine = std::pair<std::string, std::uint32_t>;
using LineCosts = std::map<SourceLine, double>;

// Of one function in two builds; a line of `costlier`. An edit moves the lines below it, so the two are
// paired by their order and costs, and by their numbers only where that is a tie.
std::optional<SourceLine> line_that_gained_most(const LineCosts& cheaper, const LineCosts& costlier);

}  // namespace caseprof::compare
