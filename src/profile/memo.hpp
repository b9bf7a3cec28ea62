#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <functional>

namespace caseprof::profile {

// Answers about functions, which come again in each of a suite's many small profiles. It keeps the first few
// thousand.
template <typename Key, typename Answer, typename Hash = std::hash<Key>>
class Memo {
 public:
  template <typename WorkOut>
  Answer get(const Key& key, WorkOut work_out) {
    if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
    constexpr std::size_t most_answers = 4096;
    if (answers_.size() == most_answers) return work_out();
    return answers_.emplace(key, work_out()).first->second;
  }

 private:
  tsl::robin_map<Key, Answer, Hash> answers_;
};

}  // namespace caseprof::profile
