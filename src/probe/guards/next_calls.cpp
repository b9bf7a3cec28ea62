#include "probe/guards/next_calls.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "probe/system_call.hpp"

namespace caseprof::probe {

std::atomic<void*> next_wrappers[static_cast<std::size_t>(Wrapper::count)];

namespace {

#define CASEPROF_NAME(name) #name,
constexpr const char* wrapper_names[] = {CASEPROF_WRAPPERS(CASEPROF_NAME)};
#undef CASEPROF_NAME

// Now, because a signal handler or a forked child cannot enter the loader.
[[gnu::constructor]] void find_wrappers() {
  for (std::size_t index = 0; index < static_cast<std::size_t>(Wrapper::count); ++index)
    find_wrapper(static_cast<Wrapper>(index));
}

}  // namespace

void* find_wrapper(Wrapper wrapper) {
  if (void* known = known_wrapper(wrapper)) return known;
  const auto index = static_cast<std::size_t>(wrapper);
  void* const found = ::dlsym(RTLD_NEXT, wrapper_names[index]);
  // The first call takes the message, and the second frees it.
  while (found == nullptr && ::dlerror() != nullptr) {
  }
  next_wrappers[index].store(found);
  return found;
}

long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
  constexpr long last_error = 4095;
  const long result = unguarded_system_call(number, a, b, c, d, e, f);
  if (result >= 0 || result < -last_error) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace caseprof::probe
