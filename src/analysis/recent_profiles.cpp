#include "analysis/recent_profiles.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace caseprof::analysis {
namespace {

// Of their files. In memory they are some thirty times as large.
constexpr std::size_t most_remembered_bytes = std::size_t{384} << 10;

struct RecentProfiles {
  std::mutex mutex;
  std::deque<std::pair<std::string, std::shared_ptr<const ViewedProfile>>> entries;
  std::size_t bytes = 0;
};

// Never destroyed, since that would only delay the exit.
RecentProfiles& recent_profiles() {
  static auto* const recent = new RecentProfiles;
  return *recent;
}

}  // namespace

void remember_profile(std::string stored_bytes, std::shared_ptr<const ViewedProfile> viewed) {
  auto& [mutex, entries, bytes] = recent_profiles();
  const std::scoped_lock lock(mutex);
  bytes += stored_bytes.size();
  for (; bytes > most_remembered_bytes && !entries.empty(); entries.pop_front())
    bytes -= entries.front().first.size();
  entries.emplace_back(std::move(stored_bytes), std::move(viewed));
}

std::shared_ptr<const ViewedProfile> recall_profile(std::string_view stored_bytes) {
  RecentProfiles& recent = recent_profiles();
  const std::scoped_lock lock(recent.mutex);
  const auto found =
      std::ranges::find_if(recent.entries, [&](const auto& entry) { return entry.first == stored_bytes; });
  return found == recent.entries.end() ? nullptr : found->second;
}

}  // namespace caseprof::analysis
