#include "os/short_turns.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace caseprof::os {
namespace {

// The kernel's sched_attr, whose header clashes with glibc's.
struct SchedulingAttributes {
  std::uint32_t size, policy;
  std::uint64_t flags;
  std::int32_t nice;
  std::uint32_t priority;
  std::uint64_t runtime_ns, deadline_ns, period_ns;
};

// Returns the earlier length, or zero if the thread has none to choose.
std::uint64_t set_turn(std::uint64_t length_ns) {
  SchedulingAttributes attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER || attributes.runtime_ns == 0)
    return 0;
  const std::uint64_t earlier_ns = std::exchange(attributes.runtime_ns, length_ns);
  return ::syscall(SYS_sched_setattr, 0, &attributes, 0) == 0 ? earlier_ns : 0;
}

constexpr std::uint64_t short_turn_ns = 300'000;

}  // namespace

ShortTurns::ShortTurns() : earlier_ns_(set_turn(short_turn_ns)) {}

ShortTurns::~ShortTurns() {
  if (earlier_ns_ != 0) set_turn(earlier_ns_);
}

}  // namespace caseprof::os
