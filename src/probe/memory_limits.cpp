#include "probe/memory_limits.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/link.hpp"
#include "probe/stack_extent.hpp"
#include "probe/stand_down.hpp"
#include "probe/system_call.hpp"

// The linker's marks around this library.
extern "C" [[gnu::visibility("hidden")]] std::byte __ehdr_start[];
extern "C" [[gnu::visibility("hidden")]] std::byte _end[];

// Null before glibc 2.32.
[[gnu::weak, gnu::visibility("default")]] extern char is_single_threaded asm("__libc_single_threaded");

namespace caseprof::probe {
namespace {

std::array<std::span<std::byte>, 5> probe_memory() {
  const SharedParts shared = shared_parts();
  return {shared.hub, shared.channel, shared.calls, shared.spans, {&__ehdr_start[0], &_end[0]}};
}

bool is_probe_memory(std::uintptr_t start, std::uintptr_t end) {
  return std::ranges::any_of(probe_memory(), [=](std::span<std::byte> part) {
    const auto first = reinterpret_cast<std::uintptr_t>(part.data());
    return start >= first && end < first + part.size() + arch::page_size();
  });
}

// Calls `use` with the start and size of each mapping that is not the probe's. False if there is no list.
template <typename Use>
bool for_each_program_mapping(Use use) {
  const long list = system_call(SYS_openat, AT_FDCWD, &"/proc/self/maps"[0], O_RDONLY | O_CLOEXEC);
  if (list < 0) return false;
  std::uintptr_t ends[2] = {};
  std::size_t field = 0;
  char text[512];
  for (long size = 0; (size = system_call(SYS_read, list, &text[0], sizeof text)) > 0;) {
    for (const char letter : std::span(text, size)) {
      if (letter == '\n') {
        const bool is_kernels = static_cast<std::intptr_t>(ends[0]) < 0;
        if (!is_kernels && !is_probe_memory(ends[0], ends[1])) use(ends[0], ends[1] - ends[0]);
        ends[0] = ends[1] = field = 0;
      } else if (letter == '-' || letter == ' ') {
        ++field;
      } else if (field < std::size(ends)) {
        ends[field] = ends[field] * 16 + (letter <= '9' ? letter - '0' : letter - 'a' + 10);
      }
    }
  }
  system_call(SYS_close, list);
  return true;
}

// The kernel compares the size of all mappings with the limit.
bool fits_lock_limit(std::size_t size) {
  rlimit limit{};
  system_call(SYS_prlimit64, 0, RLIMIT_MEMLOCK, nullptr, &limit);
  return size <= limit.rlim_cur;
}

void release_shared_memory() {
  const SharedParts shared = shared_parts();
  // What the threads remember of the areas belongs to a generation.
  link_state.generation = 0;
  link_state.mapped_channel = nullptr;
  link_state.calls.store(nullptr);
  link_state.spans.store(nullptr);
  for (const std::span<std::byte> part : {shared.channel, shared.calls, shared.spans}) {
    if (!part.empty()) system_call(SYS_munmap, part.data(), part.size());
  }
}

}  // namespace

int lock_program_memory(int flags, int (*lock_all)(int)) {
  std::size_t total = 0;
  if ((flags & MCL_CURRENT) == 0 || forbidden_calls[SYS_mlock2].load() ||
      !for_each_program_mapping([&](std::uintptr_t, std::size_t size) { total += size; })) {
    return lock_all(flags);
  }
  // This asks for permission, and gives none of the probe's pages memory.
  const int saved_errno = errno;
  if (lock_all(flags | MCL_ONFAULT) != 0 && (errno != ENOMEM || !fits_lock_limit(total))) return -1;
  errno = saved_errno;
  system_call(SYS_munlockall);
  for_each_program_mapping([flags](std::uintptr_t start, std::size_t size) {
    system_call(SYS_mlock2, start, size, (flags & MCL_ONFAULT) != 0 ? MLOCK_ONFAULT : 0);
  });
  return (flags & MCL_FUTURE) != 0 ? lock_all(flags & ~MCL_CURRENT) : 0;
}

void before_limit(pid_t pid, int resource, const rlimit* limit) {
  if (resource != RLIMIT_AS || limit == nullptr || (pid != 0 && pid != system_call(SYS_getpid)) ||
      !is_readable(as_word(limit)) || limit->rlim_cur >= wire::least_address_space ||
      host::borrows_memory()) {
    return;
  }
  // Any but a round figure was worked out from the size that the process has, with the probe.
  if (limit->rlim_cur % (1 << 20) != 0 && limit->rlim_cur % 1'000'000 != 0) return;
  // A program that begins sections has asked for the memory.
  const wire::Channel* linked = link_state.channel.load();
  if (linked != nullptr && linked->sections[0].start_ns.load() != 0) return;
  stand_down(wire::Hazard::little_address_space);
  if (&is_single_threaded != nullptr && is_single_threaded != 0) release_shared_memory();
}

// Under other names, as libc's headers declare these with their own types and attributes.
#pragma GCC visibility push(default)
int hooked_mlockall(int flags) asm("mlockall");
int hooked_setrlimit(int resource, const rlimit* limit) asm("setrlimit");
int hooked_setrlimit64(int resource, const rlimit* limit) asm("setrlimit64");
int hooked_prlimit(pid_t pid, int resource, const rlimit* limit, rlimit* previous) asm("prlimit");
int hooked_prlimit64(pid_t pid, int resource, const rlimit* limit, rlimit* previous) asm("prlimit64");
#pragma GCC visibility pop

int hooked_mlockall(int flags) {
  return lock_program_memory(flags, [](int its_flags) { return call_next(Wrapper::mlockall, its_flags); });
}

int hooked_setrlimit(int resource, const rlimit* limit) {
  before_limit(0, resource, limit);
  return call_next(Wrapper::setrlimit, resource, limit);
}

int hooked_setrlimit64(int resource, const rlimit* limit) {
  before_limit(0, resource, limit);
  return call_next(Wrapper::setrlimit64, resource, limit);
}

int hooked_prlimit(pid_t pid, int resource, const rlimit* limit, rlimit* previous) {
  before_limit(pid, resource, limit);
  return call_next(Wrapper::prlimit, pid, resource, limit, previous);
}

int hooked_prlimit64(pid_t pid, int resource, const rlimit* limit, rlimit* previous) {
  before_limit(pid, resource, limit);
  return call_next(Wrapper::prlimit64, pid, resource, limit, previous);
}

}  // namespace caseprof::probe
