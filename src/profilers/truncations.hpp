#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "record/recording.hpp"
#include "results/notice.hpp"

namespace caseprof::profilers {

// Why stacks could not be finished.
class Truncations {
 public:
  // Only while the recording handles events. A whole stack is ignored.
  void add(record::Recording& recording, record::CallPath stack, unwind::WalkEnd end,
           bool met_absent_page = false);
  void absorb(const Truncations& other);

  std::int64_t count() const;
  // With the commonest cause. There must be one.
  results::Notice notice(std::int64_t all_stacks) const;

 private:
  using Cause = std::pair<results::NoticeCause, std::string>;  // with the file in which the walk ended

  std::map<Cause, std::int64_t> counts_;
};

}  // namespace caseprof::profilers
