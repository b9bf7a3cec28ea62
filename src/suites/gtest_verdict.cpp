#include "suites/gtest_verdict.hpp"

#include <fmt/core.h>

#include <fstream>

#include "suites/framework.hpp"
#include "suites/gtest_report.hpp"

namespace caseprof::suites {
namespace {

// What follows a tag such as "[  PASSED  ] " on the line; empty if the tag is not there.
std::string_view after_tag(std::string_view line, std::string_view tag) {
  constexpr std::string_view colour_end = "\033[m";
  const auto at = line.find(tag);
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + tag.size());
  return line.substr(line.starts_with(colour_end) ? colour_end.size() : 0);
}

// The summaries that GoogleTest prints after each repetition. A report holds only the last repetition, and
// `main` may drop the exit status, so nothing else tells about the others.
struct PrintedSummaries {
  std::int64_t count = 0;
  std::int64_t passes = 0;
  bool has_failure = false;
};

PrintedSummaries read_summaries(const std::filesystem::path& output_file, const std::string& name) {
  PrintedSummaries summaries;
  std::ifstream output(output_file);
  for (std::string line; std::getline(output, line);) {
    const std::string_view passed = after_tag(line, "[  PASSED  ] ");
    if (!passed.empty()) ++summaries.count;
    if (passed.starts_with("1 test.")) ++summaries.passes;
    const std::string_view failed = after_tag(line, "[  FAILED  ] ");
    if (failed.starts_with(name) && (failed.substr(name.size()).starts_with(" (") ||
                                     failed.substr(name.size()).starts_with(", where "))) {
      summaries.has_failure = true;
    }
  }
  return summaries;
}

std::optional<Verdict> fault_in(const PrintedSummaries& summaries, std::int64_t repetitions) {
  if (summaries.has_failure) return failure(fmt::format("failed in one of {} repetitions", repetitions));
  if (summaries.count > 0 && summaries.count < repetitions) {
    return failure(fmt::format("ended before the last of {} repetitions was over", repetitions));
  }
  return std::nullopt;
}

Verdict skipped(std::string reason) {
  return {.status = results::Status::skipped, .reason = std::move(reason)};
}

}  // namespace

Verdict judge_gtest_report(const std::string& name, const Attempt& attempt, os::Exit exit,
                           std::int64_t repetitions) {
  using State = GtestEntry::State;
  const auto entries = read_gtest_report(attempt.result_file);
  if (!entries) return verdict_without_report(attempt, exit);

  const GtestEntry* own = nullptr;
  for (const GtestEntry& entry : *entries) {
    if (entry.name.empty() || entry.state == State::listed || entry.state == State::not_selected) continue;
    if (own || entry.name != name) return verdict_for_other_case(entry.name);
    own = &entry;
  }
  for (const GtestEntry& entry : *entries) {
    if (entry.failure) return failure(one_line(*entry.failure));
  }
  if (!own) return failure("the program listed this test, but did not run it when it was selected");
  if (repetitions > 1) {
    if (const auto fault = fault_in(read_summaries(attempt.output_file, name), repetitions)) return *fault;
  }
  if (!exit.succeeded()) return failure(os::describe(exit) + ", though the test itself reported no failure");
  if (own->state == State::completed) return {};
  if (own->state == State::never_started) return skipped("a global test environment skipped it");
  return skipped(own->skip_message.empty() ? "GTEST_SKIP" : one_line(own->skip_message));
}

Verdict judge_gtest_output(const std::string& name, const Attempt& attempt, os::Exit exit,
                           std::int64_t repetitions) {
  const PrintedSummaries summaries = read_summaries(attempt.output_file, name);
  if (const auto fault = fault_in(summaries, repetitions)) return *fault;
  if (!exit.succeeded()) return verdict_of(exit);
  if (summaries.passes < repetitions) {
    return failure(
        fmt::format("the output confirms only {} of {} repetitions", summaries.passes, repetitions));
  }
  return {};
}

}  // namespace caseprof::suites
