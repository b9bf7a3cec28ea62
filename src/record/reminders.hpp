#pragma once

#include <functional>
#include <list>

#include "record/recording.hpp"

namespace caseprof::record {

// Calls functions whenever the recording handles events.
class Reminders : public Source {
 public:
  explicit Reminders(Recording& /*recording*/) {}

  void add(std::function<void()> action) { actions_.push_back(std::move(action)); }
  void pump() override {
    for (const std::function<void()>& action : actions_) action();
  }

 private:
  std::list<std::function<void()>> actions_;
};

}  // namespace caseprof::record
