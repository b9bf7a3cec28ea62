#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/selection.hpp"

namespace caseprof::runner {

// Hands out cases to several jobs, in listing order as far as their constraints allow.
class Scheduler {
 public:
  struct Turn {
    std::size_t index = 0;                     // into the cases
    std::optional<std::string> failed_set_up;  // the name of one; then the case must not be started
  };

  // The cases must outlive it, and share that many processors. Throws if some wait for each other.
  Scheduler(const std::vector<SelectedCase>& cases, std::size_t processors);

  // Waits until a case may start. Nothing once all have been handed out, or after `stop`.
  std::optional<Turn> next();
  void finish(const Turn& turn, results::Status status);
  void stop();

 private:
  using Rank = std::size_t;  // the place in a run with one job
  struct Node {
    std::vector<std::size_t> earlier;
    std::vector<std::size_t> later;
    std::vector<std::size_t> set_ups;
    std::size_t unfinished_earlier = 0;
    Rank rank = 0;
    bool has_failed = false;
  };
  struct Resource {
    bool is_held = false;
    std::set<Rank> waiting;
  };

  const suites::Constraints& constraints(std::size_t index) const { return cases_[index].listed.constraints; }
  Resource& resource(std::size_t index, const std::string& name) {
    return resources_[{cases_[index].suite, name}];
  }
  std::size_t processors_for(std::size_t index) const;
  void link();
  void rank();
  std::optional<std::size_t> take_ready();
  void wake_waiters(std::size_t index);

  const std::vector<SelectedCase>& cases_;
  std::size_t processors_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> by_rank_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<Rank> ready_;
  std::map<std::pair<const suites::Suite*, std::string>, Resource> resources_;
  std::size_t handed_out_ = 0;
  std::size_t processors_in_use_ = 0;
  bool is_stopped_ = false;
};

}  // namespace caseprof::runner
