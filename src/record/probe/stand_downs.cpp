#include "record/probe/stand_downs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace caseprof::record {
namespace {

std::string describe_hazard(wire::Hazard hazard) {
  using wire::Hazard;
  switch (hazard) {
    case Hazard::seccomp:
      return "is under a seccomp filter that forbids system calls of caseprof's library";
    case Hazard::no_cycle_counter:
      return "may not read the processor's time-stamp counter";
    case Hazard::traced:
      return "is traced with ptrace";
    case Hazard::traces_another:
      return "traces another process, whose timer would stop it";
    case Hazard::little_address_space:
      return fmt::format("has under {} MiB of `ulimit -v`", wire::least_address_space >> 20);
    case Hazard::small_stack:
      return fmt::format("has a thread or fiber with under {} KiB of stack", wire::least_own_stack >> 10);
    case Hazard::library_unreadable:
      return "cannot read caseprof's library as its user or from its root folder";
    case Hazard::foreign_program:
      return "is not a 64-bit glibc program for this processor";
    default:
      return "wrote over the memory that it shares with caseprof";
  }
}

const char* remedy_for(wire::Hazard hazard, bool is_timer_only) {
  if (hazard == wire::Hazard::library_unreadable) return "Install caseprof where that program can read it.";
  return is_timer_only ? "The perf engine has no such limit." : "Only the perf engine can observe it.";
}

}  // namespace

std::vector<StandDown> StandDownReader::read(wire::Hub& hub) {
  std::vector<StandDown> found;
  for (wire::StandDownNote& note : hub.stand_downs) {
    if (note.state.load() != wire::StandDownNote::written) continue;
    const bool is_timer_only = note.extent == wire::StandDownNote::timer_only;
    const std::string cause =
        fmt::format("{} {}", std::string(note.program, ::strnlen(note.program, sizeof note.program)),
                    describe_hazard(note.hazard));
    const std::int64_t elapsed_ns = std::max(std::int64_t{note.time_ns}, start_ns_) - start_ns_;
    found.push_back({note.pid, is_timer_only,
                     fmt::format("{}, so {} stood down there from {} ms on. {}", cause,
                                 is_timer_only ? "the timer" : "the library",
                                 first_ns_.try_emplace(cause, elapsed_ns).first->second / 1'000'000,
                                 remedy_for(note.hazard, is_timer_only))});
    note.state.store(wire::StandDownNote::vacant);
  }
  return found;
}

}  // namespace caseprof::record
