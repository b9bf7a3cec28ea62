#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "suites/listed_test.hpp"

namespace caseprof::suites {

struct Catch2Selection {
  std::string spec;
  std::vector<std::size_t> matches;  // in order; more than the wanted test if no spec separates them
  bool has_rivals = false;           // whether the name alone matches other tests
};

// Catch2 ignores letter case in a name, and cannot escape a `*` at either end.
class Catch2Selector {
 public:
  // `all` has the hidden tests too, and outlives the selector.
  explicit Catch2Selector(const std::vector<ListedTest>& all);

  Catch2Selection select(std::size_t wanted, bool by_tags) const;

 private:
  const std::vector<ListedTest>& all_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_folded_name_;
};

}  // namespace caseprof::suites
