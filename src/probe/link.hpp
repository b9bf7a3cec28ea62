#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <span>

#include "probe/fork_wiping.hpp"
#include "probe/system_call.hpp"
#include "wire/channel.hpp"

// This process's tie to its recorder. It holds no descriptor, so the program may close them all.
// Everything here is async-signal-safe, allocates nothing and leaves errno alone.
namespace caseprof::probe {

enum class LinkPhase : std::int32_t { untried = 0, linked = -1, alone = -2, lost = -3 };

// This page is zeroed in a forked child, which then joins the recorder afresh.
struct alignas(arch::largest_page_size) LinkState {
  std::atomic<wire::Channel*> channel;
  std::atomic<LinkPhase> phase;  // or, while it links, a thread's id
  wire::Hub* hub;
  wire::Channel* mapped_channel;  // also once the link is lost
  pid_t recorder_pid;
  pid_t pid;                 // of the process that linked
  std::uint32_t generation;  // differs from every earlier link's, the parent process's too
  std::atomic<wire::CallState*> calls;
  std::atomic<wire::SpanState*> spans;
};
// Like all state in this library it needs no constructor, as hooks run before any has.
extern constinit LinkState link_state;  // NOLINT(bugprone-dynamic-static-initializers)

// Unlike the link, it outlives a fork.
inline constinit std::atomic<bool> has_stood_down{false};

wire::Channel* join_recorder();
// The channel stays mapped, for the threads that are using it.
void leave_recorder();
// This process's, or else that of the last ancestor that joined. May be null.
wire::Hub* nearest_hub();

// The memory that is shared with the recorder. Parts that are not mapped are empty.
struct SharedParts {
  std::span<std::byte> hub, channel, calls, spans;
};
SharedParts shared_parts();

// Null if there is no recorder. The first call joins the one that the environment names. A channel's memory
// stays valid while the process has other threads.
inline wire::Channel* channel() {
  wire::Channel* linked = link_state.channel.load(std::memory_order_acquire);
  if (linked != nullptr || link_state.phase.load(std::memory_order_relaxed) < LinkPhase::untried)
    return linked;
  return join_recorder();
}

// For a process that is alone: links through the socket that `connect` returns, or not if that is negative.
wire::Channel* link_through(int (*connect)());

// Each maps its area if need be, and may be called once the area's mode has been seen on. Null, and the
// recorder is told, if the process has no room for it.
wire::CallState* map_calls(wire::Channel& linked);
wire::SpanState* map_spans(wire::Channel& linked);

// In a child that has kept its parent's link, and must not use it.
inline bool is_link_of_parent() {
  return is_wiped_by_handler.load(std::memory_order_relaxed) && system_call(SYS_getpid) != link_state.pid;
}
// Whether the recorder still serves. If not, the link is lost and `channel` is null from now on.
bool recorder_serves(wire::Channel& linked);
void ring_doorbell();

pid_t thread_id();

// As `channel`, for a process that may have named its recorder since it last looked.
wire::Channel* join_late();

}  // namespace caseprof::probe
