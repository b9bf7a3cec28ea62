#include "counting/test_stacks.hpp"

#include <algorithm>

#include "analysis/roles.hpp"

namespace caseprof::counting {
namespace {

using analysis::Role;

enum class Part : std::uint8_t { undecided, start_up, framework, thread, test };

// Other threads are the test's unless the framework runs there, and their stacks start with neither the
// loader nor `main`.
Part part_below(Part caller, Role role, std::string_view name) {
  if (role == Role::runner) return Part::framework;
  if (caller == Part::framework) return role == Role::own ? Part::test : caller;
  if (caller != Part::undecided && caller != Part::thread) return caller;
  if (role == Role::start && name.find("clone") != name.npos) return Part::thread;
  return role == Role::framework ? Part::framework : role == Role::own ? Part::test : caller;
}

}  // namespace

bool keep_only_test(NamedCosts& named, bool is_marked) {
  const profile::Profile& stacks = named.stacks;
  const std::vector<Role> roles = analysis::roles_of(stacks);
  if (!is_marked && std::ranges::count(roles, Role::runner) == 0) return false;
  std::vector<Part> parts(named.costs.size());
  std::vector<bool> is_under_thread(parts.size());
  Part least_counted = Part::thread;
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const auto& [caller, frame] = stacks.stacks()[index];
    const profile::Function& function = stacks[stacks[frame].function];
    const Role role = roles[profile::index_of(stacks[frame].function)];
    parts[index] = part_below(parts[profile::index_of(caller)], role, function.name);
    if (caller == profile::StackId::empty && role == Role::marker) parts[index] = Part::test;
    if (caller == profile::StackId::empty && !is_marked && parts[index] < Part::thread)
      parts[index] = Part::start_up;
    is_under_thread[index] = parts[index] == Part::thread || is_under_thread[profile::index_of(caller)];
    // Then that thread's start and end are the framework's too.
    if (role == Role::runner && is_under_thread[index]) least_counted = Part::test;
  }
  for (std::size_t index = 1; index < parts.size(); ++index) {
    if (parts[index] < least_counted) named.costs[index] = {};
  }
  return true;
}

}  // namespace caseprof::counting
