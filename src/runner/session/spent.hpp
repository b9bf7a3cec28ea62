#pragma once

#include <optional>
#include <span>

#include "os/command.hpp"
#include "profilers/profiler.hpp"
#include "wire/sections.hpp"

namespace caseprof::runner::session {

// What a stretch covers of its lane.
enum class Reach : std::uint8_t { lane, process, main_thread };

// What the kernel has charged so far to a lane. A child's time passes to its parent when that waits for it,
// so the sum over the living grows steadily.
class Spent {
 public:
  Spent() = default;
  // `others` are the lane's other living processes.
  Spent(const wire::Cut& cut, std::span<const pid_t> others);
  // At the end of the whole command.
  explicit Spent(const os::Usage& usage);
  // Of a process that has just died, and its living descendants, if it can still be read.
  static std::optional<Spent> at_death_of(pid_t pid);

  // Leaves out what other lanes, whose processes descend from this one's, were charged.
  void leave_out(const profilers::Charge& charge);
  std::int64_t waiting_ns() const { return waiting_ns_; }
  // Without the elapsed time, and without `waiting_ns`.
  profilers::Charge since(const Spent& earlier, Reach reach) const;

 private:
  void add_living(std::span<const pid_t> processes);

  wire::Usage lane_{.cpu_ns = 0, .has_events = 1};
  wire::Usage process_{.cpu_ns = 0, .has_events = 1};
  std::int64_t main_thread_ns_ = 0;  // negative if it is not known
  std::int64_t waiting_ns_ = 0;      // of CPU time, for the answer to the cut before
};

}  // namespace caseprof::runner::session
