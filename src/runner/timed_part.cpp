#include "runner/timed_part.hpp"

#include <algorithm>
#include <cstdlib>

namespace caseprof::runner {

namespace {

// Google Benchmark ends the name of a benchmark that runs on several threads with their number.
std::size_t thread_count_in(const std::string& case_name) {
  constexpr std::string_view label = "/threads:";
  const std::size_t at = case_name.rfind(label);
  return at == std::string::npos ? 1 : std::strtoul(&case_name[at + label.size()], nullptr, 10);
}

}  // namespace

TimedPart::TimedPart(record::Recording& recording, capture::Choice choice, const std::string& case_name,
                     std::optional<std::string> obstacle) {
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
    loop_->expect_threads(thread_count_in(case_name));
    capture_.emplace(recording, *loop_, std::move(choice));
  } catch (const os::Error& error) {
    obstacle_ = error.what();
  }
}

std::optional<std::string> TimedPart::spoiled(const std::vector<results::BenchmarkResult>& reported) const {
  const auto is_spoiled = [this](const results::BenchmarkResult& row) {
    return row.aggregate.empty() &&
           loop_->could_distort(static_cast<double>(row.iterations) * row.cpu_time_ns);
  };
  return loop_ != nullptr && std::ranges::any_of(reported, is_spoiled) ? obstacle() : std::nullopt;
}

std::optional<std::string> TimedPart::stop_and_replace(capture::Capture& whole,
                                                       const profilers::Charge& whole_charge) {
  if (capture_) {
    // The kernel tells neither system time nor stolen time for the stretches alone, so these are upper
    // bounds.
    capture_->stop({whole_charge.wall_ns, loop_->cpu_ns(), std::min(whole_charge.system_ns, loop_->cpu_ns()),
                    std::max<std::int64_t>(loop_->all_cpu_ns() - whole_charge.cpu_ns.value_or(0), 0)});
  }
  if (const auto reason = obstacle())
    return "The profile is of the whole case, with its set-up and paused time: " + *reason;
  if (capture_) whole.take_timed_loop_from(*capture_);
  return std::nullopt;
}

}  // namespace caseprof::runner
