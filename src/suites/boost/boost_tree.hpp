#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace caseprof::suites {

// A Boost.Test program's suites and cases.
class BoostTree {
 public:
  struct Test {
    std::vector<std::string> path;  // its suites' names, then its own
    bool is_chosen = false;
    bool is_disabled = false;
    std::optional<std::string> missing_dependency;  // that will not run
    std::vector<std::string> dependencies;          // which run before it, however it is selected
    std::vector<std::string> kept_off;              // those that selecting it would turn on too
    std::size_t expected_failures = 0;
  };

  static std::string name_of(const std::vector<std::string>& path);

  // From what --list_content=DOT wrote. Nothing if that holds no tree.
  static std::optional<BoostTree> read(const std::string& graph);

  // The listing ignores --run_test, so its values are applied here, by Boost.Test's rules.
  std::vector<Test> tests(const std::vector<std::string>& filters) const;

 private:
  struct Unit {
    std::string name;
    bool is_case = false;
    bool is_enabled = false;
    std::size_t expected_failures = 0;
    std::set<std::string> labels;
    std::size_t parent = 0;  // the first unit is the root
    std::vector<std::size_t> children;
    std::vector<std::size_t> dependencies;
  };
  using Units = std::set<std::size_t>;

  std::vector<std::string> path_of(std::size_t unit) const;
  void add_with_descendants(std::size_t unit, Units& units) const;
  Units with_dependencies(Units units) const;
  Units matching(const std::string& filter) const;

  std::vector<Unit> units_;
};

}  // namespace caseprof::suites
