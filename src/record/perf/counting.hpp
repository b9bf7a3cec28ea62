#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <list>
#include <optional>
#include <vector>

#include "os/descriptor.hpp"
#include "record/recording.hpp"
#include "record/window.hpp"

namespace caseprof::record::perf {

struct CountedEvent {
  perf_type_id type;
  std::uint64_t config;
  bool with_kernel = false;
};

struct Count {
  std::optional<std::int64_t> value;  // none if the event cannot be counted here, or on every thread
  bool is_estimate = false;           // it shared its hardware counter with others, and is scaled up
};

// Counting events on the threads of windows, including those that start later.
class Counting : public Source {
 public:
  class Group;

  explicit Counting(Recording& recording);
  ~Counting() override;

  // The window must live until `close`.
  Group& open(const Window& window, const std::vector<CountedEvent>& events);
  // One count for each event.
  std::vector<Count> close(Group& group);

  void follow(const Target& target) override;
  void release() override;

 private:
  Recording& recording_;
  bool can_leave_out_children_;
  std::list<Group> groups_;
};

}  // namespace caseprof::record::perf
