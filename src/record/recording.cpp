#include "record/recording.hpp"

#include <algorithm>

#include "os/clock.hpp"

namespace caseprof::record {
namespace {

// Short, so that a file is opened before a test can delete or replace it.
constexpr std::int64_t pump_interval_ns = 10'000'000;

}  // namespace

Recording::Recording(Workspace& workspace, unwind::RuleCache& rules)
    : workspace_(workspace), rules_(rules), tree_(workspace.modules()) {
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

void Recording::pump() {
  // By index, because handling an event may add a source.
  for (std::size_t next = 0; next != sources_.size();) sources_[next++]->pump();
}

std::optional<int> Recording::pump_until(std::span<const int> descriptors,
                                         std::optional<std::int64_t> deadline_ns) {
  for (;; pump()) {
    std::vector<int> all(descriptors.begin(), descriptors.end());
    for (const auto& source : sources_) source->add_descriptors(all);
    std::vector<pollfd> waited;
    waited.reserve(all.size());
    for (const int descriptor : all) waited.push_back({descriptor, POLLIN, 0});
    const std::int64_t left_ns = deadline_ns ? *deadline_ns - os::now_ns() : pump_interval_ns;
    const timespec pause{0, std::clamp<std::int64_t>(left_ns, 0, pump_interval_ns)};
    ::ppoll(waited.data(), waited.size(), &pause, nullptr);
    for (const pollfd& entry : std::span(waited).first(descriptors.size())) {
      if (entry.revents != 0) return entry.fd;
    }
    if (left_ns <= 0) return std::nullopt;
  }
}

void Recording::release() {
  pump();
  for (const auto& source : sources_) source->release();
  targets_.clear();
}

}  // namespace caseprof::record
