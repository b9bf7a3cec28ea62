#include "record/locks/lock_ledger.hpp"

#include <algorithm>
#include <set>

namespace caseprof::record {
namespace {

using wire::LockEvent;

constexpr std::size_t most_releases_kept = 4096;

std::int64_t explained_until(const LockWait& wait) {
  return wait.causes.empty() ? wait.start_ns : wait.causes.back().until_ns;
}

void add_cause(LockWait& wait, std::int64_t until_ns, std::optional<LockUser> holder) {
  if (until_ns < explained_until(wait)) return;
  const LockWait::Cause* last = wait.causes.empty() ? nullptr : &wait.causes.back();
  if (last != nullptr && last->holder && holder && last->holder->stack == holder->stack &&
      last->holder->thread == holder->thread)
    wait.causes.pop_back();
  wait.causes.push_back({until_ns, holder});
}

}  // namespace

LockLedger::Contended& LockLedger::contended(const LockEvent& event, CallPath stack) {
  const auto [entry, is_new] = contended_.try_emplace(event.address);
  if (is_new)
    entry->second.origin = {locate_(event.address), event.size,
                            first_taken_.try_emplace(event.address, stack).first->second};
  return entry->second;
}

void LockLedger::add_causes(LockWait& wait, const Contended& lock, std::int64_t until_ns) {
  auto next = lock.releases.end();
  while (next != lock.releases.begin() && std::prev(next)->time_ns > explained_until(wait)) --next;
  for (; next != lock.releases.end() && next->time_ns <= until_ns; ++next) {
    // Readers hold a lock together, and it is the last of them who frees it.
    const auto after = std::next(next);
    if (!next->is_shared || after == lock.releases.end() || !after->is_shared)
      add_cause(wait, next->time_ns, next->holder);
  }
}

void LockLedger::add_release(Contended& lock, const LockEvent& event, LockUser holder) {
  for (LockWait& wait : std::exchange(lock.given_up, {})) {
    wait.causes.back().holder = holder;
    on_wait_(wait);
  }
  lock.releases.push_back({event.time_ns, holder, event.is_shared != 0});
  if (lock.releases.size() < 2 * most_releases_kept) return;
  for (auto& [tid, open] : open_) {
    if (open.event.address == event.address)
      add_causes(open.wait, lock, lock.releases[most_releases_kept].time_ns);
  }
  lock.releases.erase(lock.releases.begin(), lock.releases.begin() + most_releases_kept);
}

void LockLedger::finish(OpenWait open, const LockEvent& end) {
  Contended& lock = contended_.at(open.event.address);
  LockWait& wait = open.wait;
  add_causes(wait, lock, end.time_ns);
  if (end.kind == LockEvent::gave_up) {
    wait.causes.push_back({std::max(end.time_ns, explained_until(wait))});
    lock.given_up.push_back(std::move(wait));
    if (lock.given_up.size() > most_releases_kept) {
      for (const LockWait& each : std::exchange(lock.given_up, {})) on_wait_(each);
    }
    return;
  }
  // Once the lock is free, the time that the waiter takes to report itself is no waiting.
  const std::int64_t reporting_ns = std::max<std::int64_t>(open.event.ready_ns - explained_until(wait), 0);
  // With no release in between, it was just being released when the waiter came.
  constexpr std::int64_t releasing_ns = 1'000'000;
  std::optional<LockUser> holder = wait.causes.empty() ? std::nullopt : wait.causes.back().holder;
  if (!holder && !lock.releases.empty() && wait.start_ns - lock.releases.back().time_ns < releasing_ns &&
      !wait.is_between_processes)
    holder = lock.releases.back().holder;
  add_cause(wait, std::max(end.time_ns - reporting_ns, explained_until(wait)), holder);
  on_wait_(wait);
}

void LockLedger::add(const LockEvent& event, LockUser user, std::span<const std::uint64_t> held) {
  switch (event.kind) {
    case LockEvent::first_taken:
      first_taken_.try_emplace(event.address, user.stack);
      return;
    case LockEvent::released:
      return add_release(contended(event, user.stack), event, user);
    case LockEvent::waiting:
    case LockEvent::retaken: {
      const Contended& lock = contended(event, user.stack);
      LockWait wait{lock.origin, user, event.tid, event.time_ns, {}, event.is_between_processes != 0};
      if (event.kind == LockEvent::waiting) {
        open_[event.tid] = {std::move(wait), event, {held.begin(), held.end()}};
        return;
      }
      add_causes(wait, lock, std::numeric_limits<std::int64_t>::max());
      if (!wait.causes.empty()) on_wait_(wait);
      return;
    }
    default:
      // A wait that began before the hooks were on has no start.
      if (auto open = open_.extract(event.tid);
          open && event.kind != LockEvent::refused && open.mapped().event.address == event.address)
        finish(std::move(open.mapped()), event);
  }
}

// A thread that waits takes and releases nothing, so what it held when it began is still true.
const LockLedger::OpenWait* LockLedger::blocked_holder_of(const OpenWait& open) const {
  for (const auto& [tid, other] : open_) {
    for (const std::uint64_t held : other.held) {
      const bool is_shared = (held & LockEvent::shared_bit) != 0;
      if ((held & ~LockEvent::shared_bit) == open.event.address && !(is_shared && open.event.is_shared != 0))
        return &other;
    }
  }
  return nullptr;
}

std::vector<LockWait> LockLedger::unfinished(std::int64_t now_ns) const {
  std::vector<LockWait> waits;
  for (const auto& [address, lock] : contended_) std::ranges::copy(lock.given_up, std::back_inserter(waits));
  for (const auto& [tid, open] : open_) {
    LockWait& wait = waits.emplace_back(open.wait);
    add_causes(wait, contended_.at(open.event.address), now_ns);
    const OpenWait* holder = blocked_holder_of(open);
    add_cause(wait, std::max(now_ns, explained_until(wait)),
              holder != nullptr ? std::optional(holder->wait.waiter) : std::nullopt);
  }
  return waits;
}

std::vector<Deadlock> LockLedger::deadlocks() const {
  std::vector<Deadlock> cycles;
  std::set<const OpenWait*> seen;
  for (const auto& [tid, first] : open_) {
    std::vector<const OpenWait*> chain;
    const OpenWait* next = &first;
    for (; next != nullptr && next->event.is_timed == 0 && seen.insert(next).second;
         next = blocked_holder_of(*next))
      chain.push_back(next);
    const auto start = std::ranges::find(chain, next);
    if (start == chain.end()) continue;
    Deadlock& cycle = cycles.emplace_back();
    for (const OpenWait* open : std::span(start, chain.end())) cycle.push_back(open->wait);
  }
  return cycles;
}

}  // namespace caseprof::record
