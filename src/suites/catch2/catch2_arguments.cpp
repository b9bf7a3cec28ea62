#include "suites/catch2/catch2_arguments.hpp"

#include <algorithm>

#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

struct Catch2Word {
  std::string option;  // empty for a test spec
  std::string value;
  std::vector<std::string> typed;
};

// "-sr" is "-s -r".
std::vector<std::string> unbundled(const std::string& argument, const Catch2Help& help) {
  if (argument.size() <= 2 || argument[1] == '-') return {argument};
  std::vector<std::string> options;
  for (const char letter : argument.substr(1)) {
    if (!help.takes_value.contains(options.emplace_back(std::string{'-', letter}))) return {argument};
  }
  return options;
}

std::vector<Catch2Word> split_words(std::span<const std::string> arguments, const Catch2Help& help) {
  std::vector<Catch2Word> words;
  bool awaits_value = false;
  for (const std::string& argument : arguments) {
    const bool is_option = argument.starts_with('-');
    if (std::exchange(awaits_value, false) && !is_option) {
      words.back().value = argument;
      words.back().typed.push_back(argument);
    } else if (!is_option) {
      words.push_back({"", argument, {argument}});
    } else if (const std::size_t end = argument.find_first_of(" :="); end != std::string::npos) {
      words.push_back({argument.substr(0, end), argument.substr(end + 1), {argument}});
    } else {
      for (const std::string& option : unbundled(argument, help)) words.push_back({option, "", {option}});
      // An option that Catch2 does not know is taken out by the program's `main`, perhaps with the next word.
      const auto known = help.takes_value.find(words.back().option);
      awaits_value = known == help.takes_value.end() || known->second;
    }
  }
  return words;
}

}  // namespace

Catch2Arguments sort_catch2_arguments(std::span<const std::string> arguments, const Catch2Help& help) {
  Catch2Arguments sorted;
  for (const Catch2Word& word : split_words(arguments, help)) {
    const bool is_known = help.takes_value.contains(word.option);
    const auto is = [&](std::initializer_list<std::string_view> names) {
      return is_known && std::ranges::find(names, word.option) != names.end();
    };
    const auto add_to = [&word](std::vector<std::string>& list) {
      list.insert(list.end(), word.typed.begin(), word.typed.end());
    };
    if (is({"--list-tests", "--list-tags", "--list-test-names-only", "--list-reporters",
            "--list-listeners"}) ||
        (help.major_version == 2 && is({"-l", "-t"}))) {
      throw own_listing_error(word.option);
    }
    if (is({"-r", "--reporter", "-o", "--out"})) {
      if (word.value != "console")
        sorted.own_report += (sorted.own_report.empty() ? "" : " ") + word.option + " " + word.value;
    } else if (is({"--shard-count", "--shard-index"})) {
      add_to(sorted.shard);
    } else if (word.option.empty() || is({"-f", "--input-file"})) {
      sorted.has_alternatives |= is_known || word.value.find(',') != std::string::npos;
      add_to(sorted.general);
    } else if (!is({"--order", "-v", "--verbosity", "--use-colour", "-d", "--durations"})) {
      sorted.tags_files |= is({"-#", "--filenames-as-tags"});
      add_to(sorted.general);
      add_to(sorted.without_specs);
    }
  }
  return sorted;
}

}  // namespace caseprof::suites
