#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "counting/dump.hpp"
#include "profile/profile.hpp"
#include "record/call_tree.hpp"

namespace caseprof::counting {

// The most frames that Callgrind keeps apart. More would cost it much on mutual recursion.
inline constexpr std::size_t deepest_counted_stack = 100;

// Costs by the StackId of `stacks`, which has no samples.
struct NamedCosts {
  profile::Profile stacks{{}};
  std::vector<Costs> costs;
  std::vector<std::string> naming_problems;
  std::vector<std::shared_ptr<const symbols::ObjectFile>> executed_files;
};

// Rebuilds whole stacks of addresses from dumps, for our own symbols to name.
class CountedStacks {
 public:
  // `original_of` gives the file that a path in a dump stands for.
  CountedStacks(record::ModuleCache& modules, std::function<std::string(std::string_view)> original_of)
      : tree_(modules), original_of_(std::move(original_of)) {}

  // `is_set_apart` puts its stacks under a root of their own.
  void add(const Dump& dump, bool is_set_apart);
  NamedCosts name() &&;

 private:
  // A stack of call sites that leads to a context, and which part of each of its costs came that way.
  struct Route {
    record::CallPath path{};
    Costs share{};
  };

  record::CallPath extended(record::CallPath path, const Dump::Context& context, std::uint64_t address);
  void charge(record::CallPath path, const Costs& costs, const Costs& share);
  std::vector<Route> routes_to(const Dump::Context& caller, const std::vector<Route>& routes,
                               const std::vector<const Dump::Call*>& calls);

  record::CallTree tree_;
  std::function<std::string(std::string_view)> original_of_;
  std::map<std::string, record::ModuleId, std::less<>> modules_;
  std::vector<Costs> costs_;  // by path
};

}  // namespace caseprof::counting
