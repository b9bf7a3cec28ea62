#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counting/counter.hpp"
#include "runner/case_runner.hpp"

namespace caseprof::runner {

// Whether the profiler that counts in executions of its own is chosen.
bool has_counter(const capture::Choice& choice);

// Whether a benchmark's allocations are to be exact, and its own run cannot give them for each iteration.
bool needs_counted_allocations(const capture::Choice& choice, const SelectedCase& selected,
                               const results::CaseRecord& native, bool is_loop_marked);

// Throws if the counting profiler cannot work here.
void require_counter(const capture::Choice& choice);

// The counts of one case in one build, as they come in.
struct Counting {
  // `native` is how the case went without Valgrind.
  Counting(const SelectedCase& chosen, const CaseOptions& case_options, const results::CaseRecord& native);

  bool is_open() const { return obstacle.empty(); }
  // The first metric's total in each execution.
  std::vector<double> totals() const;
  // Forgets the counts so far, to take them again with that many iterations.
  void restart(std::int64_t iterations_of_each_thread);
  // Writes the profile, or why there is none.
  void store(const std::filesystem::path& case_folder, results::CaseRecord& record) &&;

  const SelectedCase* selected;
  const CaseOptions* options;
  results::Status status;
  std::chrono::nanoseconds timeout{};  // of each execution; zero for none
  std::optional<std::int64_t> deadline_ns;
  // Runs the count between whatever the case needs before and after. Nothing else then runs beside it.
  std::function<void(const std::function<void()>&)> within_fixtures;
  const os::InputMark* input = nullptr;  // for a case that reads it
  bool adds_allocations = false;

  std::string obstacle;
  std::optional<counting::Count> first;
  results::Counts counts;
};

// Load cannot move a count, so these use every CPU.
class Counters {
 public:
  Counters(record::Workspace& workspace, counting::Extras extras);
  ~Counters();

  // How many cases keep them all busy for a while.
  std::size_t batch_size() const;
  // Adds one execution to each that is open. After an interrupt none is.
  void count(std::span<Counting* const> cases, int generation);

 private:
  struct Worker;

  record::Workspace& workspace_;
  counting::Extras extras_;
  std::vector<std::unique_ptr<Worker>> workers_;  // null until needed
};

}  // namespace caseprof::runner
