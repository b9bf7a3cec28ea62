#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "suites/ctest/ctest_listing.hpp"

namespace caseprof::suites {

// Asks `ctest` about a build folder, and leaves the folder as it was.
class CtestFolder {
 public:
  explicit CtestFolder(const std::filesystem::path& path);

  // Absolute.
  const std::filesystem::path& path() const { return path_; }
  // The limit that include(CTest) gives every test; zero for none.
  std::chrono::nanoseconds default_timeout() const;
  // The project's CTEST_RESOURCE_SPEC_FILE.
  std::optional<std::filesystem::path> resource_file() const;

  // The tests that the arguments select, between the commands of CTestCustom.cmake. One call at a time.
  std::vector<CtestTest> list(const std::vector<std::string>& arguments, const RunCommand& run) const;

 private:
  std::string setting(std::string_view key) const;

  std::filesystem::path path_;
};

}  // namespace caseprof::suites
