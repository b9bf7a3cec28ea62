// Gives each new thread its timer before it runs any of the program's code.

#include <pthread.h>
#include <threads.h>

#include "probe/link.hpp"
#include "probe/next_functions.hpp"
#include "probe/small_stacks.hpp"
#include "probe/thread_timers.hpp"

namespace caseprof::probe {
namespace {

// Carries a thread's function to it without allocating. It is taken while `function` is not null.
struct ThreadStart {
  std::atomic<void*> function;
  void* argument;
};
constinit ThreadStart thread_starts[1024]{};

// Null if all are taken; the thread then starts as it would unprofiled.
ThreadStart* take_thread_start(void* function, void* argument) {
  for (ThreadStart& start : thread_starts) {
    void* vacant = nullptr;
    if (start.function.load() != nullptr || !start.function.compare_exchange_strong(vacant, function))
      continue;
    start.argument = argument;
    return &start;
  }
  return nullptr;
}

// Ends in a tail call, so the thread's stacks have no frame of ours.
template <typename Result>
Result run_timed(void* place) {
  ThreadStart& start = *static_cast<ThreadStart*>(place);
  void* const argument = start.argument;
  const auto function = reinterpret_cast<Result (*)(void*)>(start.function.exchange(nullptr));
  time_this_thread();
  return function(argument);
}

// Zero is success for both kinds of thread.
template <typename Result, typename Create>
int create_timed(Result (*function)(void*), void* argument, Create create) {
  find_next_functions();
  // Also while the timers are off: a section may turn them on just as this thread starts.
  wire::Channel* linked = link_state.channel.load();
  ThreadStart* start =
      linked != nullptr ? take_thread_start(reinterpret_cast<void*>(function), argument) : nullptr;
  if (start == nullptr && linked != nullptr && are_timers_running()) ++linked->timer.threads_without_timer;
  keep_timer_handler(ThreadCreation::coming);
  const int result = start != nullptr ? create(run_timed<Result>, start) : create(function, argument);
  if (result != 0 && start != nullptr) start->function.store(nullptr);
  keep_timer_handler(ThreadCreation::done);
  return result;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread,
                                                             const pthread_attr_t* attributes,
                                                             void* (*function)(void*),
                                                             void* argument) noexcept {
  pthread_attr_t roomier;
  if (attributes != nullptr) attributes = with_room_for_timer(*attributes, roomier);
  return create_timed(function, argument, [=](void* (*first)(void*), void* its_argument) {
    return next_function<int, pthread_t*, const pthread_attr_t*, decltype(first), void*>(
        Hooked::pthread_create)(thread, attributes, first, its_argument);
  });
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
extern "C" [[gnu::visibility("default")]] int thrd_create(thrd_t* thread, thrd_start_t function,
                                                          void* argument) {
  return create_timed(function, argument, [=](thrd_start_t first, void* its_argument) {
    return next_function<int, thrd_t*, thrd_start_t, void*>(Hooked::thrd_create)(thread, first, its_argument);
  });
}

}  // namespace caseprof::probe
