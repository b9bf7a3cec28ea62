#pragma once

#include <optional>
#include <string>
#include <vector>

namespace caseprof::suites::pytest {

// The index of the word after which pytest's own arguments begin. Unless the user chose pytest, what precedes
// it must be known to pass on the arguments and the environment.
std::optional<std::size_t> find_in_command(const std::vector<std::string>& command, bool is_chosen);

}  // namespace caseprof::suites::pytest
