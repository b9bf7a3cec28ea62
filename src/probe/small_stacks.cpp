#include "probe/small_stacks.hpp"

#include <sys/auxv.h>
#include <ucontext.h>

#include <cerrno>
#include <cstdint>

#include "probe/guards/next_calls.hpp"
#include "probe/thread_timers.hpp"

namespace caseprof::probe {
namespace {

std::size_t signal_frame_size() {
  constexpr unsigned long least_signal_stack = 51;  // AT_MINSIGSTKSZ
  constexpr std::size_t largest_of_kernels_without_it = 5 << 10;
  const int saved_errno = errno;
  const std::size_t size = ::getauxval(least_signal_stack);
  errno = saved_errno;
  return size != 0 ? size : largest_of_kernels_without_it;
}

}  // namespace

const pthread_attr_t* with_room_for_timer(const pthread_attr_t& given, pthread_attr_t& copy) {
  void* bottom = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&given, &bottom, &size);
  // glibc keeps the top, which is null if it is to make the stack.
  if (reinterpret_cast<std::uintptr_t>(bottom) + size != 0) {
    if (size != 0 && size < wire::least_own_stack) forbid_timers(wire::Hazard::small_stack);
    return &given;
  }
  constexpr std::size_t ample_size = 256 << 10;
  if (size == 0 || size >= ample_size || !are_timers_running()) return &given;
  constexpr std::size_t handler_size = 4 << 10;
  copy = given;  // shares what they point to, so it is never destroyed
  ::pthread_attr_setstacksize(&copy, size + signal_frame_size() + handler_size);
  return &copy;
}

// Returns libc's makecontext.
extern "C" [[gnu::used]] void* caseprof_before_makecontext(const ucontext_t* context) {
  if (context->uc_stack.ss_size < wire::least_own_stack) forbid_timers(wire::Hazard::small_stack);
  return find_wrapper(Wrapper::makecontext);
}

}  // namespace caseprof::probe
