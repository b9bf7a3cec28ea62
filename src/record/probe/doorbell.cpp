#include "record/probe/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <climits>
#include <future>

namespace caseprof::record {

void wake_all(std::atomic<std::uint32_t>& futex) { ::syscall(SYS_futex, &futex, FUTEX_WAKE, INT_MAX); }

Doorbell::Doorbell() {
  pthread_mutexattr_t attributes;
  ::pthread_mutexattr_init(&attributes);
  ::pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  ::pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  ::pthread_mutex_init(&hub().recorder_alive, &attributes);
  ::pthread_mutexattr_destroy(&attributes);

  std::promise<void> locked;
  auto is_locked = locked.get_future();
  forwarder_ = std::jthread([this, locked = std::move(locked)](const std::stop_token& stop) mutable {
    ::pthread_mutex_lock(&hub().recorder_alive);
    locked.set_value();
    forward_rings(stop);
    ::pthread_mutex_unlock(&hub().recorder_alive);
  });
  is_locked.wait();
}

Doorbell::~Doorbell() {
  forwarder_.request_stop();
  hub().doorbell.store(1);
  wake_all(hub().doorbell);
}

void Doorbell::forward_rings(const std::stop_token& stop) {
  for (;;) {
    if (hub().doorbell.exchange(0) != 0) rung_.set();
    if (stop.stop_requested()) return;
    // Bounded, because the program could overwrite the ring that comes with the stop.
    const timespec patience{1, 0};
    ::syscall(SYS_futex, &hub().doorbell, FUTEX_WAIT, 0, &patience);
  }
}

}  // namespace caseprof::record
