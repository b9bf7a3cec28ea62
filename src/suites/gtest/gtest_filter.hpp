#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace caseprof::suites {

// What makes GoogleTest run one test. Tests that no filter separates go to a shard each.
struct GtestSelection {
  std::string filter;
  int shard_index = 0;
  int shard_count = 1;
};

// Whether the name has a character that means something in a filter; none can be escaped.
bool has_filter_syntax(std::string_view name);

// `runnable` is every test of the program that a filter can start, in listing order.
GtestSelection select_gtest(const std::string& name, int occurrence,
                            const std::vector<std::string>& runnable);

}  // namespace caseprof::suites
