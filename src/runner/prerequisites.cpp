#include "runner/prerequisites.hpp"

#include <algorithm>

#include "runner/scheduler.hpp"

namespace caseprof::runner {
namespace {

bool share_any(const std::vector<std::string>& some, const std::vector<std::string>& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

// A clean-up comes after all users of its fixture, but needs none of them.
bool is_needed_by(const SelectedCase& other, const SelectedCase& needing) {
  const suites::Constraints& own = needing.listed.constraints;
  const suites::Constraints& its = other.listed.constraints;
  for (const auto* used : {&own.needs, &own.sets_up, &own.cleans_up}) {
    if (share_any(*used, its.sets_up) || share_any(*used, its.cleans_up)) return true;
  }
  return own.cleans_up.empty() && std::ranges::count(own.after, other.listed.id.name) > 0;
}

}  // namespace

Prerequisites::Prerequisites(const SelectedCase& wanted, const std::vector<SelectedCase>& all) {
  const suites::Constraints& constraints = wanted.listed.constraints;
  if (constraints.after.empty() && constraints.needs.empty() && !constraints.is_fixture()) return;
  std::vector<const SelectedCase*> needed{&wanted};
  for (std::size_t next = 0; next < needed.size(); ++next) {
    for (const SelectedCase& other : all) {
      if (other.suite == wanted.suite && is_needed_by(other, *needed[next]) &&
          std::ranges::count(needed, &other) == 0)
        needed.push_back(&other);
    }
  }
  std::ranges::sort(needed);
  std::vector<SelectedCase> copies;
  copies.reserve(needed.size());
  for (const SelectedCase* each : needed) copies.push_back(*each);
  Scheduler scheduler(copies, 1);
  std::vector<const SelectedCase*>* list = &before;
  while (const auto turn = scheduler.next()) {
    if (needed[turn->index] == &wanted) {
      list = &after;
    } else {
      list->push_back(needed[turn->index]);
    }
    scheduler.finish(*turn, results::Status::passed);
  }
}

}  // namespace caseprof::runner
