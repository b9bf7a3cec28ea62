#include "probe/link.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>

#include "probe/local_socket.hpp"
#include "probe/locks/next_locks.hpp"
#include "probe/next_functions.hpp"
#include "probe/python/interpreter.hpp"
#include "probe/system_call.hpp"
#include "probe/variables.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {

constinit LinkState link_state{};

namespace {

// With only some of them, a descriptor could be left open.
constexpr long calls_of_joining[] = {SYS_connect, SYS_recvmsg, SYS_mmap, SYS_close};

// These outlive a fork, unlike link_state.
std::uint32_t links_made = 0;
wire::Hub* hub_of_ancestor = nullptr;
// Kept because the program may clear its environment before it forks.
char recorder_address[sizeof(sockaddr_un::sun_path)];

bool has_started = false;

[[gnu::constructor]] void note_start() { has_started = true; }

struct ThreadIdentity {
  pid_t tid;
  std::uint32_t generation;
};
thread_local ThreadIdentity identity;

int connect_to_named_recorder() { return connect_to(recorder_address); }

template <typename Layout>
Layout* map_shared(int descriptor) {
  const auto map = [descriptor](std::size_t size) {
    return system_call(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  };
  long address = map(sizeof(Layout));
  // After mlockall, new mappings count against the lock limit, but an unlocked one may grow.
  if (const long page = address == -EAGAIN ? map(arch::page_size()) : -1; page >= 0) {
    system_call(SYS_munlock, page, arch::page_size());
    address = system_call(SYS_mremap, page, arch::page_size(), sizeof(Layout), MREMAP_MAYMOVE);
    if (address < 0) system_call(SYS_munmap, page, arch::page_size());
  }
  if (address < 0) return nullptr;
  system_call(SYS_madvise, address, sizeof(Layout), MADV_DONTDUMP);
  return reinterpret_cast<Layout*>(address);
}

wire::Channel* accept_welcome(int socket) {
  wire::Welcome welcome;
  int descriptors[2] = {-1, -1};
  iovec part{&welcome, sizeof welcome};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptors)] = {};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  long received = 0;
  do {
    received = system_call(SYS_recvmsg, socket, &message, MSG_CMSG_CLOEXEC);
  } while (received == -EINTR);
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message); received > 0 && rights != nullptr) {
    std::memcpy(descriptors, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
  }

  const bool understood = received == sizeof welcome && welcome.version == wire::version &&
                          welcome.channel_size == sizeof(wire::Channel);
  auto* hub = understood ? map_shared<wire::Hub>(descriptors[0]) : nullptr;
  auto* linked = hub != nullptr ? map_shared<wire::Channel>(descriptors[1]) : nullptr;
  for (const int descriptor : descriptors) system_call(SYS_close, descriptor);
  if (linked == nullptr) return nullptr;

  system_call(SYS_mprotect, &hub->recorder_alive, arch::page_size(), PROT_READ);
  // The recorder knows that this program has ended, or executed another, by this mapping's going.
  if (!is_wiped_by_handler.load()) system_call(SYS_madvise, linked, sizeof *linked, MADV_DONTFORK);
  clock_shift_ns.store(welcome.clock_shift_ns);
  linked->heap.sight.store(heap_sight.load());
  linked->locks.is_bypassed.store(locks::are_hooks_bypassed());
  link_state.hub = hub;
  link_state.mapped_channel = linked;
  link_state.pid = static_cast<pid_t>(system_call(SYS_getpid));
  link_state.recorder_pid = welcome.recorder_pid;
  link_state.generation = ++links_made;
  python::announce(*linked);
  return linked;
}

// Links if the phase is `from`. Other threads wait for the outcome, so that none of their events is missed.
wire::Channel* link_once(LinkPhase from, int (*connect)()) {
  if (has_stood_down.load()) {
    leave_recorder();
    return nullptr;
  }
  const auto own_turn = static_cast<LinkPhase>(system_call(SYS_gettid));
  for (LinkPhase phase = from; !link_state.phase.compare_exchange_strong(phase, own_turn); phase = from) {
    if (phase == own_turn || phase <= LinkPhase::untried) return link_state.channel.load();
    const timespec pause{0, 100'000};
    system_call(SYS_nanosleep, &pause, nullptr);
  }
  wire::Channel* linked = nullptr;
  const bool may_join =
      std::ranges::none_of(calls_of_joining, [](long number) { return forbidden_calls[number].load(); }) &&
      wipe_on_fork(&link_state, sizeof link_state);
  if (const int socket = may_join ? connect() : -1; socket >= 0) {
    linked = accept_welcome(socket);
    system_call(SYS_close, socket);
  }
  if (from == LinkPhase::untried) {
    if (linked != nullptr) hub_of_ancestor = link_state.hub;
    if (linked == nullptr && hub_of_ancestor != nullptr) ++hub_of_ancestor->processes_left_out;
  }
  link_state.channel.store(linked);
  link_state.phase.store(linked != nullptr ? LinkPhase::linked : LinkPhase::alone);
  return linked;
}

// Without a descriptor, more of a file can only be had by duplicating a mapping of it at a greater length.
// The duplicate is left out of forks and core dumps, like the original.
template <typename Area>
Area* map_area(wire::Channel& linked, std::size_t offset, std::atomic<Area*>& known,
               std::atomic<std::uint32_t>& lacks_memory) {
  Area* earlier = known.load();
  if (earlier != nullptr || lacks_memory.load() != 0) return earlier;
  const std::size_t last_page = sizeof linked - arch::page_size();
  const std::size_t lead = offset - last_page;
  const long start =
      system_call(SYS_mremap, as_word(&linked) + last_page, 0, lead + sizeof(Area), MREMAP_MAYMOVE);
  if (start < 0) {
    if (known.load() == nullptr) lacks_memory.store(1);
    return known.load();
  }
  system_call(SYS_munmap, start, lead);
  auto* const area = reinterpret_cast<Area*>(start + lead);
  if (known.compare_exchange_strong(earlier, area)) return area;
  system_call(SYS_munmap, area, sizeof(Area));
  return earlier;
}

}  // namespace

wire::Channel* join_recorder() {
  if (recorder_address[0] == '\0') {
    // The loader allocates before libc has set the environment up.
    if (environ == nullptr && !has_started) return nullptr;
    const char* address = find_variable(wire::recorder_variable);
    for (std::size_t at = 0; address != nullptr && address[at] != '\0' && at + 2 < sizeof recorder_address;
         ++at) {
      recorder_address[at] = address[at];
    }
  }
  if (recorder_address[0] != '\0') return link_once(LinkPhase::untried, connect_to_named_recorder);
  LinkPhase untried = LinkPhase::untried;
  link_state.phase.compare_exchange_strong(untried, LinkPhase::alone);
  return link_state.channel.load();
}

wire::Channel* join_late() {
  LinkPhase alone = LinkPhase::alone;
  if (recorder_address[0] == '\0') link_state.phase.compare_exchange_strong(alone, LinkPhase::untried);
  return channel();
}

void leave_recorder() {
  link_state.phase.store(LinkPhase::lost);
  link_state.channel.store(nullptr);
}

wire::Hub* nearest_hub() { return link_state.hub != nullptr ? link_state.hub : hub_of_ancestor; }

SharedParts shared_parts() {
  const auto bytes = [](auto* part) {
    return std::span(reinterpret_cast<std::byte*>(part), part != nullptr ? sizeof *part : 0);
  };
  return {bytes(nearest_hub()), bytes(link_state.mapped_channel), bytes(link_state.calls.load()),
          bytes(link_state.spans.load())};
}

wire::Channel* link_through(int (*connect)()) { return link_once(LinkPhase::alone, connect); }

wire::CallState* map_calls(wire::Channel& linked) {
  return map_area(linked, offsetof(wire::SharedFile, calls), link_state.calls, linked.calls.lacks_memory);
}

wire::SpanState* map_spans(wire::Channel& linked) {
  return map_area(linked, offsetof(wire::SharedFile, spans), link_state.spans, linked.spans.lacks_memory);
}

bool recorder_serves(wire::Channel& linked) {
  if (is_link_of_parent()) return false;
  const int lock = __atomic_load_n(&link_state.hub->recorder_alive.__data.__lock, __ATOMIC_RELAXED);
  if ((lock & FUTEX_TID_MASK) != 0 && linked.closed.load() == 0) return true;
  leave_recorder();
  return false;
}

void ring_doorbell() {
  std::atomic<std::uint32_t>& doorbell = link_state.hub->doorbell;
  if (doorbell.exchange(1) == 0) system_call(SYS_futex, &doorbell, FUTEX_WAKE, 1);
}

pid_t thread_id() {
  if (link_state.generation == 0) return static_cast<pid_t>(system_call(SYS_gettid));
  if (identity.generation != link_state.generation) {
    identity = {static_cast<pid_t>(system_call(SYS_gettid)), link_state.generation};
  }
  return identity.tid;
}

}  // namespace caseprof::probe
