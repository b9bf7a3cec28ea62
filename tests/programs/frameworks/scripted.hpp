#pragma once

#include <cstdio>
#include <cstdlib>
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

// $MAIN_QUIRK chooses one way in which real programs' `main` differs from the stock one.
inline bool has_quirk(std::string_view quirk) {
  const char* chosen = std::getenv("MAIN_QUIRK");
  return chosen && chosen == quirk;
}

// Adds a line to the file "starts", so that a test can count the program's runs.
inline void note_start() {
  if (std::FILE* file = std::fopen("starts", "a")) {
    std::fputs("started\n", file);
    std::fclose(file);
  }
}
