#include "suites/ctest/ctest_arguments.hpp"

#include <algorithm>
#include <cstdlib>

#include "suites/framework.hpp"

namespace caseprof::suites {

std::chrono::nanoseconds ctest_seconds(double seconds) {
  constexpr double longest_seconds = 1e9;  // still fits in nanoseconds
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::chrono::duration<double>(seconds > 0 ? std::min(seconds, longest_seconds) : 0));
}

CtestArguments read_ctest_arguments(std::span<const std::string> words) {
  CtestArguments read;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const auto value_of = [&](const std::string& option) -> std::optional<std::string> {
      if (word == option) return at + 1 < words.size() ? std::optional(words[++at]) : std::nullopt;
      if (word.starts_with(option + "=")) return word.substr(option.size() + 1);
      if (option.size() == 2 && word.starts_with(option)) return word.substr(2);
      return std::nullopt;
    };
    if (auto name = value_of(word.starts_with("--") ? "--build-config" : "-C")) {
      read.for_listing.insert(read.for_listing.end(), {"-C", *name});
      read.configuration = std::move(name);
    } else if (const auto seconds = value_of("--timeout")) {
      read.timeout = ctest_seconds(std::strtod(seconds->c_str(), nullptr));
    } else if (const auto file = value_of("--resource-spec-file")) {
      read.resource_file = *file;
    } else if (value_of("--output-junit")) {
      // The listing would replace the file with a report of no tests.
      read.warnings.push_back(unwritten_report_warning("--output-junit"));
    } else if (value_of("--repeat") || value_of("--repeat-until-fail")) {
      read.warnings.emplace_back(
          "ctest's options to repeat a test are ignored, so the status is that of one run. caseprof's own "
          "--repeat goes before the folder.");
    } else if (word != "-Q" && word != "--quiet") {
      read.for_listing.push_back(word);
      read.is_filtered = true;
    }
  }
  return read;
}

}  // namespace caseprof::suites
