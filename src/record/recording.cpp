#include "record/recording.hpp"

#include <algorithm>
#include <utility>

#include "os/clock.hpp"
#include "os/process_state.hpp"

namespace caseprof::record {
namespace {

// Short, so that a file is opened before a test can delete or replace it.
constexpr std::int64_t pump_interval_ns = 10'000'000;
constexpr std::int64_t idle_pump_interval_ns = 250'000'000;
constexpr std::int64_t naming_interval_ns = 100'000'000;

}  // namespace

std::vector<pid_t> processes_of(const Target& target) {
  std::vector<pid_t> processes =
      target.with_children ? os::other_descendants_of(target.pid) : std::vector<pid_t>();
  processes.insert(processes.begin(), target.pid);
  return processes;
}

Recording::Recording(Workspace& workspace, unwind::RuleCache& rules)
    : workspace_(workspace),
      rules_(rules),
      tree_(workspace.modules()),
      next_naming_ns_(os::now_ns() + naming_interval_ns) {
  threads_.intern({});
}

Recording::~Recording() {
  while (!sources_.empty()) sources_.pop_back();
}

Source& Recording::add(std::unique_ptr<Source> source) {
  for (const Target& target : targets_) source->follow(target);
  return *sources_.emplace_back(std::move(source));
}

void Recording::prepare(os::Command& command) {
  for (const auto& source : sources_) source->prepare(command);
}

void Recording::follow(const Target& target) {
  for (const auto& source : sources_) source->follow(target);
  targets_.push_back({target.pid, false, target.with_children});
}

void Recording::pump() { pump_to(os::now_ns()); }

void Recording::pump_to(std::int64_t time_ns) {
  const std::int64_t outer_ns = std::exchange(horizon_ns_, time_ns);
  // By index, because handling an event may add a source.
  for (std::size_t next = 0; next != sources_.size();) sources_[next++]->pump();
  horizon_ns_ = std::max(outer_ns, horizon_ns_);
  if (time_ns >= next_naming_ns_) {
    tree_.name_ahead();
    next_naming_ns_ = time_ns + naming_interval_ns;
  }
}

// Until it is time to pump, or one of the caller's descriptors is readable.
std::optional<int> Recording::wait(std::span<const int> descriptors, std::int64_t longest_ns) {
  std::vector<int> all(descriptors.begin(), descriptors.end());
  for (const auto& source : sources_) source->add_descriptors(all);
  std::vector<pollfd> waited;
  waited.reserve(all.size());
  for (const int descriptor : all) waited.push_back({descriptor, POLLIN, 0});
  const timespec pause{
      0, std::clamp<std::int64_t>(longest_ns, 0, is_idle_ ? idle_pump_interval_ns : pump_interval_ns)};
  ::ppoll(waited.data(), waited.size(), &pause, nullptr);
  for (const pollfd& entry : std::span(waited).first(descriptors.size())) {
    if (entry.revents != 0) return entry.fd;
  }
  return std::nullopt;
}

std::optional<int> Recording::pump_until(std::span<const int> descriptors,
                                         std::optional<std::int64_t> deadline_ns) {
  for (;; pump()) {
    const std::int64_t left_ns = deadline_ns ? *deadline_ns - os::now_ns() : os::ns_per_second;
    if (const auto ready = wait(descriptors, left_ns); ready || left_ns <= 0) return ready;
  }
}

void Recording::pump_while(const std::function<bool()>& condition, std::span<const int> descriptors) {
  while (condition() && !wait(descriptors, os::ns_per_second)) pump();
}

void Recording::release() {
  pump();
  for (const auto& source : sources_) source->release();
  targets_.clear();
}

}  // namespace caseprof::record
