#include "runner/nested_programs.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "os/error.hpp"

namespace caseprof::runner {
namespace {

// These rules hold among the runner's own cases only.
bool is_tied_to_others(const suites::Case& listed, const std::set<std::string>& awaited) {
  const suites::Constraints& rules = listed.constraints;
  return awaited.contains(listed.id.name) || !rules.after.empty() || !rules.needs.empty() ||
         rules.is_fixture() || !rules.locks.empty() || rules.later_timeout;
}

// False if it stays one case.
bool open_program(const SelectedCase& whole, const suites::RunCommand& run, Selection& listing) {
  const suites::Suite& runner = *whole.suite;
  const auto command = runner.whole_program(whole.listed);
  const std::string name =
      whole.id.name + (whole.id.occurrence > 1 ? fmt::format(" #{}", whole.id.occurrence) : "");
  auto suite = command ? suites::open_nested_suite(*command, name) : nullptr;
  // Tests that were discovered one by one would each list the program again.
  if (!suite || (suite->is_filtered() && !runner.lists_only_programs())) return false;
  std::vector<suites::Case> cases = suite->list(run);
  if (cases.empty() && !runner.lists_only_programs()) return false;
  for (suites::Case& listed : cases) {
    const suites::Suite& owner = suite->suite_of(listed);
    listed.constraints = whole.listed.constraints;
    listed.rerun = runner.rerun_part(whole.listed, owner.rerun_command(listed));
    listing.cases.push_back({&owner, listed, listed.id, whole.program});
  }
  listing.is_complete = listing.is_complete && !suite->is_filtered();
  listing.suites.push_back(std::move(suite));
  return true;
}

}  // namespace

void open_programs(Selection& listing, const suites::RunCommand& run) {
  std::set<std::string> awaited;
  for (const SelectedCase& each : listing.cases)
    awaited.insert(each.listed.constraints.after.begin(), each.listed.constraints.after.end());
  for (SelectedCase& whole : std::exchange(listing.cases, {})) {
    try {
      if (!whole.listed.skip_reason && !is_tied_to_others(whole.listed, awaited) &&
          open_program(whole, run, listing))
        continue;
    } catch (const os::Error& error) {
      const std::string_view reason = error.what();
      whole.listed.warnings.push_back(
          fmt::format("The whole program is one case: {}.",
                      reason.substr(0, std::min(reason.find(". "), reason.find('\n')))));
    }
    listing.cases.push_back(std::move(whole));
  }
}

}  // namespace caseprof::runner
