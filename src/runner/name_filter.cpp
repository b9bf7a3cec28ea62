#include "runner/name_filter.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <memory>

#include "os/error.hpp"

namespace caseprof::runner {

std::function<bool(const std::string&)> name_filter(const std::string& pattern) {
  const auto expression = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!expression->ok()) {
    throw os::Error(
        fmt::format("the filter '{}' is not a regular expression in RE2's syntax ({}). Write .* for any "
                    "text, and \\ before "
                    "a literal ( [ + or *.",
                    pattern, expression->error()));
  }
  return [expression](const std::string& name) { return RE2::PartialMatch(name, *expression); };
}

}  // namespace caseprof::runner
