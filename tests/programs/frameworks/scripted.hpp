#pragma once

#include <cstdio>
#include <cstdlib>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// The lines of $CASE_NAMES. Each becomes a case that prints its number.
inline std::vector<std::string> scripted_names() {
  const char* text = std::getenv("CASE_NAMES");
  std::istringstream lines(text ? text : "");
  std::vector<std::string> names;
  for (std::string line; std::getline(lines, line);) names.push_back(line);
  return names;
}

inline void announce(std::size_t number) { std::printf("<ran %zu>\n", number); }

// $MAIN_QUIRK lists, between spaces, ways in which real programs' `main` differs from the stock one.
inline bool has_quirk(std::string_view quirk) {
  const char* chosen = std::getenv("MAIN_QUIRK");
  std::istringstream words(chosen ? chosen : "");
  for (std::string word; words >> word;) {
    if (word == quirk) return true;
  }
  return false;
}

// What std::locale("") gives for en_US or de_DE, which need not be installed.
inline void set_scripted_locale() {
  struct Punctuation : std::numpunct<char> {
    char do_thousands_sep() const override { return has_quirk("german") ? '.' : ','; }
    char do_decimal_point() const override { return has_quirk("german") ? ',' : '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  if (has_quirk("english") || has_quirk("german"))
    std::locale::global(std::locale(std::locale::classic(), new Punctuation));
}

// The arguments, and after them a flag that `main` adds to win over the user's.
inline std::vector<char*> with_flag(int argc, char** argv, const char* flag) {
  std::vector<char*> arguments(argv, argv + argc);
  if (flag != nullptr) arguments.push_back(const_cast<char*>(flag));
  arguments.push_back(nullptr);
  return arguments;
}

// Adds a line to the file "starts", so that a test can count the program's runs.
inline void note_start() {
  if (std::FILE* file = std::fopen("starts", "a")) {
    std::fputs("started\n", file);
    std::fclose(file);
  }
}
