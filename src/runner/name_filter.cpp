#include "runner/name_filter.hpp"

#include <fmt/core.h>

#include <regex>

#include "os/error.hpp"

namespace caseprof::runner {

std::function<bool(const std::string&)> name_filter(const std::string& pattern) {
  try {
    return [expression = std::regex(pattern)](const std::string& name) {
      return std::regex_search(name, expression);
    };
  } catch (const std::regex_error& error) {
    throw os::Error(
        fmt::format("the filter '{}' is not a regular expression ({}). Write .* for any text, and \\ before "
                    "a literal ( [ + or *.",
                    pattern, error.what()));
  }
}

}  // namespace caseprof::runner
