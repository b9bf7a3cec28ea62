#include "suites/meson/tap.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <sstream>

#include "suites/framework.hpp"

namespace caseprof::suites {

TapResult read_tap(const std::string& output) {
  static const RE2 test(R"(^(not )?ok\b[^#]*(?:#\s*(?i:(skip)|(todo)\b))?)", RE2::Latin1);
  static const RE2 plan(R"(^1\.\.(\d+))", RE2::Latin1);
  TapResult result;
  std::optional<std::size_t> planned;
  std::size_t count = 0;
  std::size_t skipped = 0;
  std::istringstream lines(output);
  for (std::string line, negation, skip, todo; std::getline(lines, line);) {
    if (line.starts_with("Bail out!")) return {failure(one_line(line)), true};
    if (std::size_t number = 0; RE2::PartialMatch(line, plan, &number)) planned = number;
    if (!RE2::PartialMatch(line, test, &negation, &skip, &todo)) continue;
    ++count;
    if (negation.empty() && !skip.empty()) ++skipped;
    if (negation.empty() != todo.empty() && result.verdict.reason.empty())
      result.verdict = failure(one_line(line));
  }
  if (planned && *planned != count)
    return {failure(fmt::format("it planned {} tests, but ran {}", *planned, count)), true};
  if (skipped == count)
    result.verdict = {.status = results::Status::skipped, .reason = "it skipped all of its tests"};
  return result;
}

}  // namespace caseprof::suites
