#include "suites/framework.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/files.hpp"

namespace caseprof::suites {

bool takes_main_from(const Executable& executable, std::initializer_list<std::string_view> libraries) {
  for (const std::string_view needed : executable.libraries_searched_for_main()) {
    if (needed.find("_main") == std::string_view::npos) continue;
    const std::string file = std::filesystem::path(needed).filename();
    return std::ranges::any_of(libraries, [&](std::string_view name) { return file.starts_with(name); });
  }
  return false;
}

std::vector<Case> number_cases(const std::string& suite, const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, int> seen;
  std::vector<Case> cases;
  cases.reserve(names.size());
  for (const std::string& name : names) cases.push_back({.id = {suite, name, ++seen[name]}});
  return cases;
}

std::unordered_map<std::string, int> count_names(const std::vector<std::string>& names) {
  std::unordered_map<std::string, int> counts;
  for (const std::string& name : names) ++counts[name];
  return counts;
}

Verdict verdict_of(os::Exit exit) {
  if (exit.succeeded()) return {};
  return {.status = exit.signal != 0 ? results::Status::crashed : results::Status::failed,
          .reason = os::describe(exit)};
}

Verdict failure(std::string reason) {
  return {.status = results::Status::failed, .reason = std::move(reason)};
}

Verdict verdict_without_report(const Attempt& attempt, os::Exit exit) {
  if (exit.signal != 0) return verdict_of(exit);
  std::error_code ignored;
  const bool started = std::filesystem::exists(attempt.result_file, ignored);
  return failure(fmt::format("ended with {} {}", os::describe(exit),
                             started ? "and left the framework's report unfinished or unreadable"
                                     : "before the framework reported a result"));
}

Verdict verdict_for_other_case(const std::string& name) {
  return failure(
      fmt::format("the program also ran {}, so the profile is not this case's alone. If its main sets the "
                  "filter itself, use --framework command",
                  name));
}

Verdict verdict_for_missing_case() {
  return failure("the program listed this test, but did not run it when it was selected");
}

Verdict verdict_by_exit_status(os::Exit exit, std::string_view blind_spot) {
  Verdict verdict = verdict_of(exit);
  if (exit.succeeded()) {
    verdict.warnings.push_back(fmt::format(
        "The program's main keeps the framework's report to itself, so the verdict is its exit status, which "
        "does not show {}.",
        blind_spot));
  }
  return verdict;
}

std::string one_line(const std::string& message) {
  constexpr std::size_t max_bytes = 300;
  std::istringstream words(message);
  std::string line;
  for (std::string word; words >> word;) {
    if (line.size() + word.size() > max_bytes) return line + " ...";
    line += (line.empty() ? "" : " ") + word;
  }
  return line;
}

void append_to_output(const std::filesystem::path& output_file, std::string_view text) {
  if (text.empty()) return;
  const std::string last = os::read_tail(output_file, 1);
  std::ofstream(output_file, std::ios::app) << (last.empty() || last == "\n" ? "" : "\n") << text;
}

std::optional<std::string> inserted_lines(const std::string& noise, const std::string& listed) {
  if (listed.size() <= noise.size()) return listed == noise ? std::optional<std::string>("") : std::nullopt;
  const std::size_t length = listed.size() - noise.size();
  const std::size_t latest = std::mismatch(noise.begin(), noise.end(), listed.begin()).first - noise.begin();
  const std::size_t earliest =
      noise.rend() - std::mismatch(noise.rbegin(), noise.rend(), listed.rbegin()).first;
  std::optional<std::string> inserted;
  for (std::size_t at = earliest; at <= latest; ++at) {
    if (listed[at + length - 1] != '\n') continue;
    inserted = listed.substr(at, length);
    if (at == 0 || listed[at - 1] == '\n') break;
  }
  return inserted;
}

std::string output_tail(const std::filesystem::path& output_file) {
  constexpr std::size_t max_bytes = 2000;
  std::string tail = os::read_tail(output_file, max_bytes);
  const auto first_break = tail.find('\n');
  if (tail.size() == max_bytes && first_break < max_bytes - 1) tail.erase(0, first_break + 1);
  if (!tail.empty() && !tail.ends_with('\n')) tail += '\n';
  return tail;
}

NoListing listing_error(const Invocation& invocation, std::string_view title, os::Exit exit,
                        const std::string& output) {
  return NoListing(fmt::format(
      "cannot list the cases of {}: asked for them with {}'s flags, it ended with {} and gave no list.{}"
      "If its main ignores those flags, that was a real run, and nothing was profiled. "
      "Use --framework command to profile the whole program as one case.",
      invocation.program(), title, os::describe(exit),
      output.empty() ? " It printed nothing.\n" : " Its output ended:\n" + output));
}

os::Error own_listing_error(std::string_view flag) {
  return os::Error(fmt::format(
      "with {} the program runs no case. Leave it out; caseprof's --list prints the cases.", flag));
}

std::string unwritten_report_warning(const std::string& report) {
  return fmt::format(
      "your own report ({}) is not written: each case runs in its own process and reports to caseprof. "
      "The results are in each case.json.",
      report);
}

}  // namespace caseprof::suites
