#include "runner/count_queue.hpp"

#include <utility>

namespace caseprof::runner {

void CountQueue::add(const SelectedCase& selected, FinishedCase finished, const os::InputMark* input,
                     Continuation then) {
  using namespace std::chrono_literals;
  const bool has_run = finished.has_run() && finished.record.status != results::Status::skipped &&
                       (selected.suite->is_session() || !finished.record.facts.is_shared_work);
  const capture::Choice choice = choice_for(options_, selected.id.name);
  const bool adds_allocations =
      has_run && needs_counted_allocations(choice, selected, finished.record,
                                           !finished.measurement || finished.measurement->is_loop_marked());
  if (!has_run || !(adds_allocations || has_counter(choice))) return then(std::move(finished));

  const auto counting = std::make_shared<Counting>(selected, options_, finished.record);
  counting->input = input;
  counting->adds_allocations = adds_allocations;
  finished.store_counts = [counting](const std::filesystem::path& folder, results::CaseRecord& record) {
    std::move(*counting).store(folder, record);
  };
  if (selected.suite->is_session()) return then(std::move(finished));
  // Far beyond Valgrind's usual slowdown, so that only a hang reaches it.
  constexpr int most_slowdown = 500;
  counting->timeout =
      2min + most_slowdown * std::chrono::nanoseconds(finished.measurement
                                                          ? finished.measurement->usage().wall.count()
                                                          : finished.record.wall_ns);
  // What other cases have prepared for it, or hold for it, lasts only for its turn.
  const suites::Constraints& constraints = selected.listed.constraints;
  const bool cannot_wait = input != nullptr || !constraints.needs.empty() || !constraints.after.empty() ||
                           !constraints.locks.empty() || constraints.runs_alone;

  const std::scoped_lock lock(mutex_);
  waiting_.push_back({counting, std::move(finished), std::move(then)});
  if (cannot_wait || waiting_.size() >= counters_.batch_size()) count_waiting();
}

void CountQueue::flush() {
  const std::scoped_lock lock(mutex_);
  count_waiting();
}

// Twice, since only a count that repeats is exact.
void CountQueue::count_waiting() {
  std::vector<Waiting> batch = std::exchange(waiting_, {});
  if (batch.empty()) return;
  std::vector<Counting*> countings;
  countings.reserve(batch.size());
  for (const Waiting& each : batch) countings.push_back(each.counting.get());
  for (const int generation : {0, 1}) counters_.count(countings, generation);
  for (Waiting& each : batch) each.then(std::move(each.finished));
}

}  // namespace caseprof::runner
