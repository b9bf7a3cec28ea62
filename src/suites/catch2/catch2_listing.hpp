#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/listed_test.hpp"

// A reader gives nothing for text that is cut short or of another kind. The program's own output may surround
// it.
namespace caseprof::suites {

struct Catch2Help {
  int major_version = 0;
  std::map<std::string, bool, std::less<>>
      takes_value;  // by each spelling of each option, the program's own too
};

std::optional<Catch2Help> read_catch2_help(const std::string& output);

// Of `--list-tests --list-test-names-only --verbosity high`. The first list has the tags, and marks where the
// second starts; the second has the names unwrapped.
std::optional<std::vector<ListedTest>> read_catch2_2_listing(const std::string& output);

std::optional<std::vector<ListedTest>> read_catch2_3_listing(const std::string& xml);

// Of a Catch2 3 reporter that has no list of its own. `usual` tells where the names start and how many there
// are; `quiet`, of `--verbosity quiet`, has them unwrapped.
std::optional<std::vector<ListedTest>> read_catch2_3_names(const std::string& usual,
                                                           const std::string& quiet);

// The XML has "\xE9" both for that text and for a byte that it cannot hold. `quiet` tells which is meant.
void restore_catch2_bytes(std::vector<ListedTest>& tests, const std::string& quiet);

}  // namespace caseprof::suites
