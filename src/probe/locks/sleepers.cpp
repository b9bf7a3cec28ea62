#include "probe/locks/sleepers.hpp"

#include <atomic>
#include <span>

#include "probe/locks/lock_events.hpp"
#include "probe/system_call.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe::locks {

struct Sleeper {
  static constexpr std::int64_t vacant = 0;
  static constexpr std::int64_t asleep = -1;

  std::atomic<const void*> condition;
  std::atomic<std::int64_t> state;  // or the time of its signal
};

namespace {

constinit Sleeper all_sleepers[4096]{};
constinit std::atomic<std::size_t> sleepers_used{0};
// By the hash of their condition, so that a signal which wakes nobody costs nothing.
constinit std::atomic<std::uint32_t> unsignalled[256]{};

std::atomic<std::uint32_t>& unsignalled_on(const void* condition) {
  return unsignalled[scattered(as_word(condition)) >> 56];
}

std::span<Sleeper> used_sleepers() { return {all_sleepers, sleepers_used.load()}; }

}  // namespace

Sleeper* begin_sleep(const void* condition) {
  for (std::size_t index = 0; index < std::size(all_sleepers); ++index) {
    Sleeper& sleeper = all_sleepers[index];
    const void* none = nullptr;
    if (sleeper.condition.load() != nullptr || !sleeper.condition.compare_exchange_strong(none, condition))
      continue;
    for (std::size_t used = sleepers_used.load(); used <= index;)
      sleepers_used.compare_exchange_weak(used, index + 1);
    ++unsignalled_on(condition);
    sleeper.state.store(Sleeper::asleep);
    return &sleeper;
  }
  return nullptr;
}

std::int64_t end_sleep(Sleeper* sleeper) {
  if (sleeper == nullptr) return 0;
  const void* const condition = sleeper->condition.load();
  const std::int64_t signal_ns = sleeper->state.exchange(Sleeper::vacant);
  sleeper->condition.store(nullptr);
  if (signal_ns > 0) return signal_ns;
  // The library need not wake the one that `note_signal` chose, which then sleeps on in this one's place.
  for (Sleeper& other : used_sleepers()) {
    std::int64_t others_ns = other.state.load();
    if (others_ns > 0 && other.condition.load() == condition &&
        other.state.compare_exchange_strong(others_ns, Sleeper::asleep))
      return others_ns;
  }
  --unsignalled_on(condition);
  return 0;
}

void note_signal(const void* condition, bool wakes_all) {
  if (unsignalled_on(condition).load(std::memory_order_relaxed) == 0) return;
  const std::int64_t now_ns = kernel_time_ns();
  for (Sleeper& sleeper : used_sleepers()) {
    std::int64_t asleep = Sleeper::asleep;
    if (sleeper.condition.load() != condition || !sleeper.state.compare_exchange_strong(asleep, now_ns))
      continue;
    --unsignalled_on(condition);
    if (!wakes_all) return;
  }
}

}  // namespace caseprof::probe::locks
