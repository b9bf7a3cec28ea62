#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "record/locks/lock_ledger.hpp"
#include "record/recording.hpp"
#include "results/notice.hpp"

namespace caseprof::profilers {

enum LockMetric : std::uint8_t { wait_metric, contentions_metric, caused_wait_metric };

// Each stack of the profile starts with such a frame.
std::string lock_frame(std::string_view lock);

// The longest wait for each lock, by its name.
using LongestWaits = std::map<std::string, std::int64_t>;

struct NamedLocks {
  profile::Profile profile;
  LongestWaits longest;
  std::vector<std::string> deadlocks;  // each of several lines
  results::Notices notices;
};

// Waiting, by lock and by the stacks of waiters and holders.
class LockTotals {
 public:
  // Only the part between the two times. `unseen` stands for a holder that is not known.
  void add(const record::LockWait& wait, std::int64_t from_ns, std::int64_t to_ns, record::LockUser unseen);
  void add(record::Deadlock deadlock) { deadlocks_.push_back(std::move(deadlock)); }
  void absorb(const LockTotals& other);

  std::int64_t contentions() const { return contentions_; }
  // Locks of one name become one.
  NamedLocks name(record::Recording& recording) const;

 private:
  using Origin = std::tuple<record::ModuleId, std::uint64_t, std::uint8_t, record::CallPath>;
  struct OfLock {
    record::LockOrigin origin;
    std::int64_t longest_ns = 0;
    std::map<std::pair<record::CallPath, profile::ThreadId>, std::array<std::int64_t, 3>> by_user;
  };

  std::map<Origin, OfLock> locks_;
  std::vector<record::Deadlock> deadlocks_;
  std::int64_t contentions_ = 0;
};

}  // namespace caseprof::profilers
