#pragma once

#include <memory>
#include <set>

#include "capture/capture.hpp"
#include "runner/session/spent.hpp"

namespace caseprof::runner::session {

// A process that cuts has a lane: itself and its descendants. The outermost lane has all the others.
class LaneOwners {
 public:
  static constexpr pid_t outermost = 0;

  explicit LaneOwners(record::Lineage& lineage) : lineage_(lineage) { lineage.begin(); }

  void add(pid_t pid) { inner_.insert(pid); }
  void remove(pid_t pid) { inner_.erase(pid); }
  pid_t owner_of(pid_t pid) const;

 private:
  record::Lineage& lineage_;
  std::set<pid_t> inner_;
};

// One lane under profilers, from one cut to the next.
class Stretch : private record::Window {
 public:
  struct Place {
    pid_t lane = LaneOwners::outermost;
    pid_t process = 0;  // that cuts; zero before its first time
    Reach reach = Reach::lane;
  };

  Stretch(record::Recording& recording, const LaneOwners& owners, Place place, const capture::Choice& choice,
          std::int64_t start_ns = never)
      : owners_(owners), place_(place), start_ns_(start_ns), capture_(recording, *this, choice) {}

  Reach reach() const { return place_.reach; }
  capture::Capture& capture() { return capture_; }
  void start_at(std::int64_t time_ns) { start_ns_ = time_ns; }
  void end_at(std::int64_t time_ns) { end_ns_ = time_ns; }

 private:
  bool covers_process(pid_t pid) const override;
  bool covers_thread(pid_t pid, pid_t tid) const override {
    return (place_.reach != Reach::main_thread || pid == tid) && covers_process(pid);
  }
  std::int64_t start_ns() const override { return start_ns_; }
  std::int64_t end_ns() const override { return end_ns_; }

  const LaneOwners& owners_;
  Place place_;
  std::int64_t start_ns_;
  std::int64_t end_ns_ = never;
  capture::Capture capture_;
};

// Stretches of the same profilers, added up.
struct StretchSum {
  // Every event of the stretch must have been delivered.
  void add(std::unique_ptr<Stretch> stretch, const profilers::Charge& charge);
  void add_times_to(results::CaseRecord& record) const;

  std::unique_ptr<Stretch> sum;  // null if there was none
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t system_ns = 0;
};

}  // namespace caseprof::runner::session
