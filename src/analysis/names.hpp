#pragma once

#include <string>
#include <string_view>
#include <vector>

// How a function is called in an answer. A wait at the end of a name, as in "Table::lookup(int) [futex]",
// stays.
namespace caseprof::analysis {

struct Spelled {
  std::vector<std::string> spellings;  // the printable name, then ever shorter ones
  std::size_t bare = 0;                // which of them `bare_name` gives
};
Spelled spelled(std::string_view name);

// Whether it ends in a wait.
bool is_wait(std::string_view name);

// With its scopes, but no parameters, template arguments or return type.
std::string bare_name(std::string_view name);

// The bare name, without what all of a framework's cases share, and with as many scopes as fit.
std::string short_name(std::string_view name, std::size_t columns);

}  // namespace caseprof::analysis
