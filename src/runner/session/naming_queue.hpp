#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>

#include "runner/session/open_case.hpp"

namespace caseprof::runner::session {

// A case must be named on the thread that pumps, which must not wait for debug information while the next one
// runs.
class NamingQueue {
 public:
  using Name = std::function<void(OpenCase&)>;

  NamingQueue(record::Recording& recording, Name name) : recording_(recording), name_(std::move(name)) {}

  void add(std::unique_ptr<OpenCase> ended) { waiting_.push_back(std::move(ended)); }
  // Names those whose functions have been looked up.
  void advance();
  void flush() { name_first(waiting_.size()); }

 private:
  void name_first(std::size_t count);

  record::Recording& recording_;
  Name name_;
  std::deque<std::unique_ptr<OpenCase>> waiting_;
  std::size_t requested_ = 0;  // of the first ones
  std::shared_ptr<std::atomic<bool>> are_looked_up_;
};

}  // namespace caseprof::runner::session
