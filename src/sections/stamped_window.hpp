#pragma once

#include <algorithm>
#include <vector>

#include "record/window.hpp"
#include "wire/sections.hpp"

namespace caseprof::sections {

// The window of a section, or of several that overlap, from the first start to the last end. It reads the
// edges from shared memory at each use, so that a sample is never judged by an old view of them.
class StampedWindow : public record::Window {
 public:
  StampedWindow(pid_t pid, pid_t only_thread) : pid_(pid), only_thread_(only_thread) {}

  void add(const wire::SectionWindow& edges) { open_.push_back(&edges); }
  // Keeps what they say, since the next section will write over them.
  void release(const wire::SectionWindow& edges) {
    first_start_ns_ = std::min(first_start_ns_, stamp(edges.start_ns));
    last_end_ns_ = std::max(last_end_ns_, stamp(edges.end_ns));
    std::erase(open_, &edges);
  }
  bool is_open() const { return !open_.empty(); }
  pid_t only_thread() const { return only_thread_; }

  bool covers_process(pid_t pid) const override { return pid == pid_; }
  bool covers_thread(pid_t pid, pid_t tid) const override {
    return pid == pid_ && (only_thread_ == 0 || tid == only_thread_);
  }
  std::int64_t start_ns() const override {
    std::int64_t first_ns = first_start_ns_;
    for (const wire::SectionWindow* edges : open_) first_ns = std::min(first_ns, stamp(edges->start_ns));
    return first_ns;
  }
  std::int64_t end_ns() const override {
    std::int64_t last_ns = last_end_ns_;
    for (const wire::SectionWindow* edges : open_) last_ns = std::max(last_ns, stamp(edges->end_ns));
    return last_ns > 0 ? last_ns : never;
  }

 private:
  static std::int64_t stamp(const std::atomic<std::int64_t>& edge) {
    const std::int64_t time_ns = edge.load();
    return time_ns > 0 ? time_ns : never;
  }

  std::vector<const wire::SectionWindow*> open_;
  std::int64_t first_start_ns_ = never;
  std::int64_t last_end_ns_ = 0;
  pid_t pid_;
  pid_t only_thread_;
};

}  // namespace caseprof::sections
