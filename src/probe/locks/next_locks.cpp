#include "probe/locks/next_locks.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "arch/arch.hpp"
#include "probe/link.hpp"

namespace caseprof::probe::locks {

std::atomic<void*> next_calls[static_cast<std::size_t>(Call::count)];

namespace {

#define CASEPROF_NAME(name) "pthread_" #name,
constexpr const char* call_names[] = {CASEPROF_LOCK_FUNCTIONS(CASEPROF_NAME)};
#undef CASEPROF_NAME

constinit std::atomic<bool> is_bypassed{false};
thread_local bool is_finding_calls;

int do_nothing() { return 0; }

// A failed lookup leaves a message for the program's own dlerror. The first call takes it, and the second
// frees it.
void* without_message(void* found) {
  while (found == nullptr && ::dlerror() != nullptr) {
  }
  return found;
}

const void* object_holding(const void* address) {
  Dl_info found{};
  ::dladdr(address, &found);
  return found.dli_fbase;
}

// Threads that race here store the same values.
void find_calls() {
  constexpr auto first_versioned = static_cast<std::size_t>(Call::cond_wait);
  constexpr auto first_old = static_cast<std::size_t>(Call::old_cond_wait);
  for (std::size_t index = 0; index < first_old; ++index) {
    void* found = without_message(::dlsym(RTLD_NEXT, call_names[index]));
    if (index >= first_versioned) {
      void* const usual = without_message(::dlvsym(RTLD_NEXT, call_names[index], CASEPROF_CONDITION_VERSION));
      void* const old = without_message(::dlvsym(RTLD_NEXT, call_names[index], CASEPROF_FIRST_VERSION));
      // Another tool's hook, which has no version, would have got the calls of both.
      const bool is_of_tool = found != usual && found != old;
      next_calls[first_old + index - first_versioned].store(is_of_tool ? found : old);
      if (!is_of_tool) found = usual;
    }
    next_calls[index].store(found);
  }
  void* const first = ::dlsym(RTLD_DEFAULT, call_names[0]);
  void* const next = next_calls[0].load();
  const bool is_next_of_glibc =
      next == without_message(::dlvsym(RTLD_NEXT, call_names[0], CASEPROF_FIRST_VERSION));
  is_bypassed.store(first == next);
  are_calls_watched.store(!is_next_of_glibc || object_holding(first) != object_holding(&is_bypassed));
}

// Now, because a signal handler or a forked child cannot enter the loader.
[[gnu::constructor]] void announce_lock_sight() {
  find_next_call(Call::mutex_lock);
  if (wire::Channel* linked = channel()) linked->locks.is_bypassed.store(are_hooks_bypassed());
}

}  // namespace

bool are_hooks_bypassed() { return is_bypassed.load(); }

void* find_next_call(Call call) {
  const std::atomic<void*>& next = next_calls[static_cast<std::size_t>(call)];
  if (next.load() != nullptr) return next.load();
  if (is_finding_calls) return reinterpret_cast<void*>(do_nothing);
  is_finding_calls = true;
  const int saved_errno = errno;
  find_calls();
  errno = saved_errno;
  is_finding_calls = false;
  return next.load();
}

}  // namespace caseprof::probe::locks
