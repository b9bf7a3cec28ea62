#pragma once

#include <span>
#include <string>
#include <vector>

#include "suites/catch2/catch2_listing.hpp"

namespace caseprof::suites {

// The user's arguments to a Catch2 program, sorted by what caseprof does with them.
struct Catch2Arguments {
  std::vector<std::string> general;        // without those about reports, order and shards
  std::vector<std::string> without_specs;  // and without the test specs
  std::vector<std::string> shard;
  bool has_alternatives = false;  // specs are joined by "or", so one more would not narrow them all
  bool tags_files = false;
  std::string own_report;
};

// Throws if they ask for a listing.
Catch2Arguments sort_catch2_arguments(std::span<const std::string> arguments, const Catch2Help& help);

}  // namespace caseprof::suites
