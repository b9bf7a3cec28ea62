#include "suites/gtest/gtest_verdict.hpp"

#include <fmt/format.h>

#include <fstream>

#include "os/files.hpp"
#include "suites/framework.hpp"
#include "suites/gtest/gtest_report.hpp"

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

bool names_test(std::string_view text, const std::string& name) {
  if (!text.starts_with(name)) return false;
  text.remove_prefix(name.size());
  return text.empty() || text.starts_with(" (") || text.starts_with(", where ");
}

// What GoogleTest printed. A report holds only the last repetition, and `main` may drop the exit status, so
// nothing else tells about the others.
struct PrintedRun {
  std::int64_t summaries = 0;
  std::int64_t passes = 0;
  bool has_failure = false;
  bool is_verbose = false;  // not --gtest_brief, so each test's start and end are there
  bool has_started = false;
  bool is_running = false;
  std::string other_test;
  std::string messages;  // the first that the test printed
  // Of the last summary, since a test may run another test program.
  std::string tests_run;
  bool has_skip = false;

  void read(std::string_view line, const std::string& name) {
    constexpr std::size_t longest_messages = 1000;
    is_verbose = is_verbose || !after_tag(line, "[----------] ").empty();
    const std::string_view passed = after_tag(line, "[  PASSED  ] ");
    if (!passed.empty()) ++summaries;
    if (passed.starts_with("1 test.")) ++passes;
    if (const std::string_view total = after_tag(line, "[==========] "); total.find(" ran.") != total.npos) {
      tests_run = total.substr(0, total.find(" test"));
      has_skip = false;
    }
    const std::string_view skipped = after_tag(line, "[  SKIPPED ] ");
    has_skip = has_skip || skipped.starts_with("1 test");
    const bool failed = names_test(after_tag(line, "[  FAILED  ] "), name);
    has_failure = has_failure || failed;
    if (failed || names_test(skipped, name) || names_test(after_tag(line, "[       OK ] "), name))
      is_running = false;
    if (is_running && messages.size() < longest_messages) (messages += line) += '\n';
    const std::string_view started = after_tag(line, "[ RUN      ] ");
    if (started == name) {
      has_started = is_running = true;
    } else if (!started.empty() && !is_running) {
      other_test = started;
    }
  }
};

PrintedRun read_printed_run(const std::filesystem::path& output_file, const std::string& name) {
  PrintedRun printed;
  std::ifstream output(output_file);
  for (std::string line; std::getline(output, line);) printed.read(line, name);
  return printed;
}

std::optional<Verdict> fault_in(const PrintedRun& printed, std::int64_t repetitions) {
  if (printed.has_failure) return failure(fmt::format("failed in one of {} repetitions", repetitions));
  if (printed.summaries > 0 && printed.summaries < repetitions) {
    return failure(fmt::format("ended before the last of {} repetitions was over", repetitions));
  }
  return std::nullopt;
}

Verdict verdict_for_ended_test(GtestEntry::State state, const std::string& skip_message, os::Exit exit) {
  if (!exit.succeeded()) return failure(os::describe(exit) + ", though the test itself reported no failure");
  if (state == GtestEntry::State::completed) return {};
  return {.status = results::Status::skipped,
          .reason = state == GtestEntry::State::never_started ? "a global test environment skipped it"
                    : skip_message.empty()                    ? "GTEST_SKIP"
                                                              : one_line(skip_message)};
}

Verdict judge_gtest_entries(const std::vector<GtestEntry>& entries, const std::string& name,
                            const Attempt& attempt, os::Exit exit, std::int64_t repetitions) {
  using State = GtestEntry::State;
  const GtestEntry* own = nullptr;
  for (const GtestEntry& entry : entries) {
    if (entry.name.empty() || entry.state == State::listed || entry.state == State::not_selected) continue;
    if (own || entry.name != name) return verdict_for_other_case(entry.name);
    own = &entry;
  }
  for (const GtestEntry& entry : entries) {
    if (entry.failure) return failure(one_line(*entry.failure));
  }
  if (!own) return verdict_for_missing_case();
  if (repetitions > 1) {
    if (const auto fault = fault_in(read_printed_run(attempt.output_file, name), repetitions)) return *fault;
  }
  Verdict verdict = verdict_for_ended_test(own->state, own->skip_message, exit);
  if (repetitions == 1) verdict.own_time.emplace(own->seconds);
  return verdict;
}

std::optional<Verdict> judge_printed_run(const PrintedRun& printed, const Attempt& attempt, os::Exit exit,
                                         std::int64_t repetitions) {
  using State = GtestEntry::State;
  if (printed.tests_run.empty() && !printed.is_verbose) return std::nullopt;
  if (printed.tests_run.empty() || printed.is_running) return verdict_without_report(attempt, exit);
  if (printed.tests_run == "0") return verdict_for_missing_case();
  if (printed.tests_run != "1" || !printed.other_test.empty())
    return verdict_for_other_case(printed.other_test.empty() ? "another test" : printed.other_test);
  if (printed.has_failure && repetitions == 1)
    return failure(printed.messages.empty() ? "GoogleTest printed a failure" : one_line(printed.messages));
  if (auto fault = fault_in(printed, repetitions)) return fault;
  const State state = printed.is_verbose && !printed.has_started ? State::never_started
                      : printed.has_skip                         ? State::skipped
                                                                 : State::completed;
  return verdict_for_ended_test(state, printed.messages, exit);
}

}  // namespace

std::optional<Verdict> judge_gtest(const std::string& name, const Attempt& attempt, os::Exit exit,
                                   std::int64_t repetitions) {
  if (const auto entries = read_gtest_report(os::try_read_file(attempt.result_file).value_or("")))
    return judge_gtest_entries(*entries, name, attempt, exit, repetitions);
  return judge_printed_run(read_printed_run(attempt.output_file, name), attempt, exit, repetitions);
}

Verdict judge_gtest_repetitions(const std::string& name, const Attempt& attempt, os::Exit exit,
                                std::int64_t repetitions) {
  const PrintedRun printed = read_printed_run(attempt.output_file, name);
  if (const auto fault = fault_in(printed, repetitions)) return *fault;
  if (!exit.succeeded()) return verdict_of(exit);
  if (printed.passes < repetitions)
    return failure(fmt::format("the output confirms only {} of {} repetitions", printed.passes, repetitions));
  return {};
}

}  // namespace caseprof::suites
