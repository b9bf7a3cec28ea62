#include "runner/timed_part.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/per_iteration.hpp"

namespace caseprof::runner {

namespace {

// Less is no more than the error of counting.
constexpr double least_unreported_share = 0.02;

// Of every thread and process, in the loops whose iterations are known; zero if there are none.
double counted_iteration_ns(const std::vector<std::int64_t>& cpu_ns_by_loop,
                            const suites::ReportedLoops& loops) {
  const std::size_t step = 1 + loops.unreported_after;
  if (loops.iterations <= 0 || loops.count * step > cpu_ns_by_loop.size()) return 0;
  std::int64_t cpu_ns = 0;
  for (std::size_t back = 1; back <= loops.count; ++back)
    cpu_ns += cpu_ns_by_loop[cpu_ns_by_loop.size() - back * step];
  return static_cast<double>(cpu_ns) / static_cast<double>(loops.iterations);
}

}  // namespace

TimedPart::TimedPart(record::Recording& recording, capture::Choice choice, const suites::LoopSymbols& symbols,
                     std::size_t loop_threads, std::optional<std::string> obstacle) {
  std::erase_if(choice.profilers,
                [](const std::string& name) { return !profilers::traits_of(name).follows_timed_loop; });
  if (choice.profilers.empty()) return;
  obstacle_ = std::move(obstacle);
  if (choice.settings.engine == record::EngineChoice::timer)
    obstacle_ = "marking the loop needs perf events, and the engine is the timer.";
  if (choice.current_thread_only) obstacle_ = "--threads current was given.";
  if (obstacle_) return;
  try {
    loop_ = &recording.source<record::TimedLoop>();
    loop_->expect(symbols, loop_threads);
    capture_.emplace(recording, *loop_, std::move(choice));
  } catch (const os::Error& error) {
    obstacle_ = error.what();
  }
}

std::optional<std::string> TimedPart::spoiled(const std::vector<results::BenchmarkResult>& reported) const {
  const auto is_spoiled = [this](const results::BenchmarkResult& row) {
    return row.aggregate.empty() &&
           loop_->could_distort(static_cast<double>(row.iterations) *
                                (std::isnan(row.cpu_time_ns) ? row.real_time_ns : row.cpu_time_ns));
  };
  return loop_ != nullptr && std::ranges::any_of(reported, is_spoiled) ? obstacle() : std::nullopt;
}

// The framework's CPU time leaves out the threads and processes that work for the loop. With the process's
// clock it still leaves out children, and from version 1.9 on counts once for each thread of the loop.
void TimedPart::add_report(const suites::Verdict& verdict) {
  if (loop_ == nullptr) return;
  const record::TimedStretches& stretches = loop_->stretches();
  const record::TimedStretches::Totals earlier = std::exchange(reported_so_far_, stretches.totals());
  const auto cpu_ns = static_cast<double>(stretches.totals().cpu_ns - earlier.cpu_ns);
  const auto helpers_ns = static_cast<double>(stretches.totals().helpers_cpu_ns - earlier.helpers_cpu_ns);
  const suites::ReportedLoops& loops = verdict.loops;
  has_unreported_time_ = has_unreported_time_ || helpers_ns > least_unreported_share * cpu_ns ||
                         (loops.has_process_clock && loops.threads > 1);
  if (!verdict.benchmark.empty() && std::isnan(verdict.benchmark.front().cpu_time_ns)) {
    has_unreported_time_ = true;
    iterations_ += static_cast<double>(loops.all_iterations);
  } else if (const double iteration_ns = counted_iteration_ns(stretches.cpu_ns_by_loop(), loops);
             iteration_ns > 0) {
    iterations_ += cpu_ns / iteration_ns;
  } else if (const double reported_ns = analysis::mean_reported_cpu_ns(verdict.benchmark); reported_ns > 0) {
    iterations_ += (loops.has_process_clock ? cpu_ns : cpu_ns - helpers_ns) / reported_ns;
  }
}

std::optional<std::string> TimedPart::stop_and_replace(capture::Capture& whole,
                                                       const profilers::Charge& whole_charge) {
  if (capture_) {
    // The kernel tells neither system time nor stolen time for the stretches alone, so these are upper
    // bounds.
    const std::int64_t cpu_ns = loop_->stretches().totals().cpu_ns;
    capture_->stop(
        {whole_charge.wall_ns, cpu_ns, std::min(whole_charge.system_ns, cpu_ns),
         std::max<std::int64_t>(loop_->stretches().all_cpu_ns() - whole_charge.cpu_ns.value_or(0), 0)});
  }
  if (auto reason = obstacle()) return reason;
  if (capture_) whole.take_timed_loop_from(*capture_, has_unreported_time_ ? iterations_ : 0);
  return std::nullopt;
}

}  // namespace caseprof::runner
