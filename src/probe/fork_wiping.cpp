#include "probe/fork_wiping.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include "probe/link.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

struct WipedPages {
  std::atomic<void*> start;
  std::size_t size;
};
constinit WipedPages wiped_pages[4]{};

void wipe_in_child() {
  if (!is_wiped_by_handler.load()) return;
  const SharedParts parts = shared_parts();
  for (const WipedPages& pages : wiped_pages) {
    if (pages.size != 0) system_call(SYS_madvise, pages.start.load(), pages.size, MADV_DONTNEED);
  }
  for (const std::span part : {parts.channel, parts.calls, parts.spans}) {
    if (!part.empty()) system_call(SYS_munmap, part.data(), part.size());
  }
}

// Before the library's other handlers.
[[gnu::constructor(101)]] void wipe_after_forks() { ::pthread_atfork(nullptr, nullptr, wipe_in_child); }

}  // namespace

bool wipe_on_fork(void* start, std::size_t size) {
  const long result = system_call(SYS_madvise, start, size, MADV_WIPEONFORK);
  if (result != -EINVAL) return result == 0;
  is_wiped_by_handler.store(true);
  for (WipedPages& pages : wiped_pages) {
    void* taken = nullptr;
    if (!pages.start.compare_exchange_strong(taken, start) && taken != start) continue;
    pages.size = size;
    return true;
  }
  return false;
}

}  // namespace caseprof::probe
