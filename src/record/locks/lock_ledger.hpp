#pragma once

#include <sys/types.h>
#include <tsl/robin_map.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "profile/profile.hpp"
#include "record/call_tree.hpp"
#include "wire/locks.hpp"

namespace caseprof::record {

// What tells a lock in every process of a program.
struct LockOrigin {
  std::optional<CodeAddress> variable;  // if it lies in a file's data
  std::uint8_t size = 0;
  CallPath first_taken{};
};

struct LockUser {
  CallPath stack{};
  profile::ThreadId thread{};
};

struct LockWait {
  // A part of the wait, which ends where the next begins.
  struct Cause {
    std::int64_t until_ns = 0;
    std::optional<LockUser> holder;  // none if no release was seen
  };

  LockOrigin lock;
  LockUser waiter;
  pid_t tid = 0;
  std::int64_t start_ns = 0;
  std::vector<Cause> causes;
  bool is_between_processes = false;
};

// Each thread waits for a lock that the next one holds, and the last for the first's.
using Deadlock = std::vector<LockWait>;

// Works out, from the events of one process, whose holding made whom wait. A holder is known by its release:
// a wait is its doing from the release before, and until the waiter has woken.
class LockLedger {
 public:
  using OnWait = std::function<void(const LockWait&)>;
  using Locate = std::function<std::optional<CodeAddress>(std::uint64_t address)>;

  LockLedger(Locate locate, OnWait on_wait) : locate_(std::move(locate)), on_wait_(std::move(on_wait)) {}

  void add(const wire::LockEvent& event, LockUser user, std::span<const std::uint64_t> held);
  // The waits that have not been reported, as if they ended now.
  std::vector<LockWait> unfinished(std::int64_t now_ns) const;
  std::vector<Deadlock> deadlocks() const;

 private:
  struct Release {
    std::int64_t time_ns = 0;
    LockUser holder;
    bool is_shared = false;
  };
  struct Contended {
    LockOrigin origin;
    std::deque<Release> releases;    // the latest
    std::vector<LockWait> given_up;  // whose last holder has yet to release it
  };
  struct OpenWait {
    LockWait wait;
    wire::LockEvent event;
    std::vector<std::uint64_t> held;
  };

  Contended& contended(const wire::LockEvent& event, CallPath stack);
  void add_release(Contended& lock, const wire::LockEvent& event, LockUser holder);
  void finish(OpenWait open, const wire::LockEvent& end);
  static void add_causes(LockWait& wait, const Contended& lock, std::int64_t until_ns);
  const OpenWait* blocked_holder_of(const OpenWait& open) const;

  Locate locate_;
  OnWait on_wait_;
  tsl::robin_pg_map<std::uint64_t, CallPath> first_taken_;
  std::map<std::uint64_t, Contended> contended_;
  std::map<pid_t, OpenWait> open_;
};

}  // namespace caseprof::record
