#include "suites/ctest/ctest_verdict.hpp"

#include <algorithm>
#include <utility>

#include "os/files.hpp"
#include "suites/ctest/ctest_regex.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

// CTest searches whole lines without their carriage returns, and takes a zero byte for the end of one.
std::string searched_lines(std::string_view output) {
  std::string text;
  for (const char byte : output) {
    const bool ends_line = byte == '\n' || byte == '\0';
    while (ends_line && text.ends_with('\r')) text.pop_back();
    text += ends_line ? '\n' : byte;
  }
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  return text;
}

class OutputSearch {
 public:
  explicit OutputSearch(std::filesystem::path output_file) : output_file_(std::move(output_file)) {}

  std::optional<std::string> first_found(const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) {
      if (!text_) text_ = searched_lines(os::try_read_file(output_file_).value_or(""));
      const auto found = cmake_regex_finds(pattern, *text_);
      if (!found)
        warnings_.push_back("'" + pattern + "' is not a CMake regular expression, so it never matches.");
      if (found.value_or(false)) return pattern;
    }
    return std::nullopt;
  }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::filesystem::path output_file_;
  std::optional<std::string> text_;
  std::vector<std::string> warnings_;
};

Verdict before_inversion(const CtestTest& test, OutputSearch& search, os::Exit exit) {
  if (const auto found = search.first_found(test.skip_patterns))
    return {results::Status::skipped, "the output matches SKIP_REGULAR_EXPRESSION '" + *found + "'"};
  if (test.skip_code == exit.code)
    return {results::Status::skipped, os::describe(exit) + " is its SKIP_RETURN_CODE"};
  if (const auto found = search.first_found(test.fail_patterns))
    return failure("the output matches FAIL_REGULAR_EXPRESSION '" + *found + "'");
  if (test.pass_patterns.empty()) return verdict_of(exit);
  if (search.first_found(test.pass_patterns)) return {};
  std::string reason = "the output does not match PASS_REGULAR_EXPRESSION";
  const char* separator = " '";
  for (const std::string& pattern : test.pass_patterns)
    reason += std::exchange(separator, " or '") + pattern + "'";
  return failure(reason);
}

}  // namespace

Verdict judge_ctest(const CtestTest& test, const std::filesystem::path& output_file, os::Exit exit) {
  if (exit.signal != 0) return verdict_of(exit);
  OutputSearch search(output_file);
  Verdict verdict = before_inversion(test, search, exit);
  if (test.will_fail && verdict.status != results::Status::skipped) {
    verdict =
        verdict.status == results::Status::passed ? failure("it succeeded, but WILL_FAIL is set") : Verdict();
  }
  verdict.warnings = search.warnings();
  return verdict;
}

bool has_timeout_match(const CtestTest& test, const std::filesystem::path& output_file) {
  // A line counts once it is complete.
  std::string output = os::try_read_file(output_file).value_or("");
  output.resize(output.rfind('\n') + 1);
  const std::string text = searched_lines(output);
  return !text.empty() && std::ranges::any_of(test.timeout_patterns, [&text](const std::string& pattern) {
    return cmake_regex_finds(pattern, text).value_or(false);
  });
}

}  // namespace caseprof::suites
