#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace caseprof::suites {

struct ResourceNeed {
  std::string type;
  std::int64_t slots = 0;
};

// A test's RESOURCE_GROUPS.
using ResourceGroups = std::vector<std::vector<ResourceNeed>>;

// The CTEST_RESOURCE_GROUP_ variables of a test that has all the resources of `spec_file` to choose from.
// Throws std::runtime_error, with the cause as a clause, if the file is unreadable or they do not suffice.
std::map<std::string, std::string> allocate_resources(const ResourceGroups& groups,
                                                      const std::filesystem::path& spec_file);

}  // namespace caseprof::suites
