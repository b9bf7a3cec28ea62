#include "suites/pytest/pytest_command.hpp"

#include <re2/re2.h>

#include <filesystem>

namespace caseprof::suites::pytest {
namespace {

bool is_named(const std::string& word, const char* pattern) {
  return RE2::FullMatch(std::filesystem::path(word).filename().string(), RE2(pattern, RE2::Latin1));
}

std::size_t skip_launchers(const std::vector<std::string>& command) {
  std::size_t word = 0;
  if (is_named(command.front(), "env")) {
    for (++word; word < command.size() && command[word].find('=') != std::string::npos &&
                 !command[word].starts_with('-');)
      ++word;
  }
  const bool runs_in_project = word + 1 < command.size() && command[word + 1] == "run" &&
                               is_named(command[word], "uv|poetry|pdm|pipenv|hatch|pixi");
  return runs_in_project ? word + 2 : word;
}

std::optional<std::size_t> find_from(const std::vector<std::string>& command, std::size_t word) {
  if (word >= command.size()) return std::nullopt;
  if (is_named(command[word], R"(py\.?test(-?3[.0-9]*)?)")) return word;
  if (!is_named(command[word], R"((python|pypy|coverage)[-.0-9]*[dt]?)")) return std::nullopt;
  for (++word; word < command.size(); ++word) {
    const std::string& option = command[word];
    if (option == "-mpytest") return word;
    if (option == "-m" && word + 1 < command.size() && command[word + 1] == "pytest") return word + 1;
    if (option == "-W" || option == "-X") ++word;
    // With -E or -I, Python would not find the helper.
    else if (option != "run" && !RE2::FullMatch(option, "-[bBdOPqsuv]+|-[WX].+|--.+"))
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> find_in_command(const std::vector<std::string>& command, bool is_chosen) {
  if (!is_chosen) {
    // Spares every other command the patterns.
    const auto mentions_it = [](const std::string& word) {
      return word.find("pytest") != word.npos || word.ends_with("py.test");
    };
    return std::ranges::any_of(command, mentions_it) ? find_from(command, skip_launchers(command))
                                                     : std::nullopt;
  }
  for (std::size_t word = 0; word < command.size(); ++word) {
    if (const auto found = find_from(command, word)) return found;
  }
  return command.size() - 1;  // a script that passes its arguments on
}

}  // namespace caseprof::suites::pytest
