#pragma once

#include "record/window.hpp"
#include "wire/sections.hpp"

namespace caseprof::capture {

// A section's window. It reads the edges from shared memory at each use, so that a sample is never judged by
// an old view of them.
class StampedWindow : public record::Window {
 public:
  StampedWindow(const wire::SectionWindow& edges, pid_t pid, pid_t only_thread)
      : edges_(edges), pid_(pid), only_thread_(only_thread) {}

  bool covers_process(pid_t pid) const override { return pid == pid_; }
  bool covers_thread(pid_t pid, pid_t tid) const override {
    return pid == pid_ && (only_thread_ == 0 || tid == only_thread_);
  }
  std::int64_t start_ns() const override { return stamp(edges_.start_ns); }
  std::int64_t end_ns() const override { return stamp(edges_.end_ns); }

 private:
  static std::int64_t stamp(const std::atomic<std::int64_t>& edge) {
    const std::int64_t time_ns = edge.load();
    return time_ns > 0 ? time_ns : never;
  }

  const wire::SectionWindow& edges_;
  pid_t pid_;
  pid_t only_thread_;
};

}  // namespace caseprof::capture
