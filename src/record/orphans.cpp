#include "record/orphans.hpp"

#include "os/proc.hpp"
#include "process/keeper.hpp"

namespace caseprof::record {

void Orphans::watch(pid_t target) {
  const pid_t parent = os::parent_of(target);
  const std::vector<std::string> arguments = os::command_line(parent);
  if (arguments.size() > 1 && arguments[1] == process::keeper_argument)
    families_.push_back({{parent, parent}, target});
}

// Once a keeper has collected the target, it forks the next case.
void Orphans::Family::add_orphans(std::vector<pid_t> children, std::vector<pid_t>& found) const {
  std::erase(children, target);
  if (!children.empty() && os::parent_of(target) == keeper.pid())
    found.insert(found.end(), children.begin(), children.end());
}

std::vector<pid_t> Orphans::listed() {
  std::vector<pid_t> found;
  for (Family& family : families_) family.add_orphans(family.keeper.children(), found);
  return found;
}

std::vector<pid_t> Orphans::searched() const {
  std::vector<pid_t> found;
  for (const Family& family : families_) family.add_orphans(os::descendants_of(family.keeper.pid()), found);
  return found;
}

}  // namespace caseprof::record
