#include "profilers/heap/coverage.hpp"

#include <fmt/format.h>

namespace caseprof::profilers {
namespace {

// Null if the hooks saw the allocations.
const char* reason_for_blindness(wire::HeapSight sight) {
  switch (sight) {
    case wire::HeapSight::own_malloc:
      return "has an allocator built into its executable. Link the allocator as a shared library, or build "
             "without it.";
    case wire::HeapSight::malloc_ahead:
      return "finds malloc in a library that comes before libcaseprof. Link libcaseprof first, or use "
             "`caseprof run -p heap`.";
    case wire::HeapSight::sanitizer:
      return "is built with a sanitizer, which has its own allocator. Profile a build without -fsanitize.";
    default:
      return nullptr;
  }
}

std::string list_of(const std::set<std::string>& items) {
  constexpr std::size_t most_listed = 8;
  std::string text;
  std::size_t listed = 0;
  for (const std::string& item : items) {
    if (listed == most_listed) return fmt::format("{} and {} more", text, items.size() - listed);
    text += (listed++ == 0 ? "" : ", ") + item;
  }
  return text;
}

}  // namespace

void HeapCoverage::add(const record::ProbedProcess& process) {
  const wire::HeapSight sight = process.channel().heap.sight.load();
  if (const char* reason = process.is_damaged() ? nullptr : reason_for_blindness(sight)) {
    unobserved_[reason].insert(process.name());
    return;
  }
  observed_.insert(process.name());
  if (process.is_damaged()) {
    add_problem(process.damage_report());
  } else if (sight == wire::HeapSight::own_operator_new) {
    add_problem(process.name() +
                " has its own operator new, which is seen only where it calls malloc. Build without it to "
                "see every object.");
  }
}

void HeapCoverage::add(const record::UnprobedProcesses::Process& process) {
  unobserved_[process.reason()].insert(process.name);
}

void HeapCoverage::absorb(const HeapCoverage& other) {
  observed_.insert(other.observed_.begin(), other.observed_.end());
  for (const auto& [reason, names] : other.unobserved_)
    unobserved_[reason].insert(names.begin(), names.end());
  problems_.insert(other.problems_.begin(), other.problems_.end());
}

std::string HeapCoverage::note() const { return fmt::format("Processes observed: {}.", list_of(observed_)); }

results::Notices HeapCoverage::notices() const {
  results::Notices notices;
  const auto tell = [&](std::string reason) {
    using results::NoticeCause;
    notices.push_back(
        notice(observed_any() ? NoticeCause::missed_allocations : NoticeCause::allocations_unseen,
               {.detail = std::move(reason)}));
  };
  for (const auto& [reason, names] : unobserved_)
    tell(fmt::format("{}{} {}", names.size() > 1 ? "each of " : "", list_of(names), reason));
  if (!observed_any() && unobserved_.empty() && problems_.empty())
    tell("no process had caseprof's library loaded. Start the program with `caseprof run -p heap`.");
  for (const std::string& problem : problems_) tell(problem);
  return notices;
}

}  // namespace caseprof::profilers
