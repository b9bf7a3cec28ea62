#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "client/bindings.hpp"
#include "client/sections.hpp"
#include "client/usage.hpp"
#include "probe/calls/call_hooks.hpp"
#include "probe/link.hpp"

long caseprof_internal_cut(const char* words, std::size_t size, char* answer, std::size_t answer_size) {
  using namespace caseprof;
  using namespace caseprof::client;
  static constinit std::int64_t resumed_ns = 0;
  static constinit std::int64_t waiting_cpu_ns = 0;
  wire::Cut cut{resumed_ns,
                waiting_cpu_ns,
                read_clock(CLOCK_MONOTONIC),
                read_clock(CLOCK_THREAD_CPUTIME_ID),
                usage_in(resources_of(RUSAGE_SELF)),
                usage_in(resources_of(RUSAGE_CHILDREN))};
  cut.own.cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  siginfo_t child{};
  cut.has_children = probe::system_call(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL,
                                        nullptr) != -ECHILD
                         ? 1
                         : 0;
  wire::Channel* channel = resumed_ns == 0 ? probe::join_late() : probe::channel();
  if (channel == nullptr) return -1;
  // Yama lets only ancestors read a process, unless it names another reader.
  if (resumed_ns == 0) probe::system_call(SYS_prctl, PR_SET_PTRACER, probe::link_state.recorder_pid);

  const probe::CallTimePause pause;
  probe::Request request(*channel, wire::RequestKind::cut);
  request.add(cut);
  request.add_bytes(words, size);
  // A virtual CPU that has slept, however briefly, runs the next millisecond at half speed.
  constexpr std::int64_t busy_ns = 2'000'000;
  const std::span<const std::byte> answered = request.ask(busy_ns);
  if (answered.empty() || answered.size() > answer_size) return -1;
  std::memcpy(answer, answered.data(), answered.size());
  follow_recorder();
  waiting_cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - cut.thread_cpu_ns;
  resumed_ns = read_clock(CLOCK_MONOTONIC);
  return std::ssize(answered);
}
