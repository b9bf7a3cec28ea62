#include "runner/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/error.hpp"

namespace caseprof::runner {

Scheduler::Scheduler(const std::vector<SelectedCase>& cases, std::size_t processors)
    : cases_(cases), processors_(processors), nodes_(cases.size()) {
  link();
  rank();
  for (const Node& node : nodes_) {
    if (node.earlier.empty()) ready_.insert(node.rank);
  }
}

std::size_t Scheduler::processors_for(std::size_t index) const {
  return constraints(index).runs_alone ? processors_ : std::min(constraints(index).processors, processors_);
}

void Scheduler::link() {
  using Key = std::pair<const suites::Suite*, std::string_view>;
  std::map<Key, std::size_t> by_name;
  std::map<Key, std::vector<std::size_t>> set_ups;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const suites::Suite* suite = cases_[index].suite;
    by_name.try_emplace({suite, cases_[index].listed.id.name}, index);
    for (const std::string& fixture : constraints(index).sets_up) set_ups[{suite, fixture}].push_back(index);
  }
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const suites::Suite* suite = cases_[index].suite;
    Node& node = nodes_[index];
    for (const std::string& fixture : constraints(index).needs)
      std::ranges::copy(set_ups[{suite, fixture}], std::back_inserter(node.set_ups));
    std::set<std::size_t> earlier(node.set_ups.begin(), node.set_ups.end());
    for (const std::string& name : constraints(index).after) {
      if (const auto found = by_name.find({suite, name}); found != by_name.end())
        earlier.insert(found->second);
    }
    node.earlier.assign(earlier.begin(), earlier.end());
    node.unfinished_earlier = earlier.size();
    for (const std::size_t other : earlier) nodes_[other].later.push_back(index);
  }
}

// Listing order, with whatever a case waits for moved in front of it.
void Scheduler::rank() {
  enum class Mark : std::uint8_t { unseen, on_path, ranked };
  std::vector<Mark> marks(nodes_.size());
  std::vector<std::size_t> followed(nodes_.size());
  for (std::size_t first = 0; first < nodes_.size(); ++first) {
    if (marks[first] == Mark::ranked) continue;
    for (std::vector path{first}; !path.empty();) {
      const std::size_t index = path.back();
      marks[index] = Mark::on_path;
      if (followed[index] == nodes_[index].earlier.size()) {
        marks[index] = Mark::ranked;
        nodes_[index].rank = by_rank_.size();
        by_rank_.push_back(index);
        path.pop_back();
        continue;
      }
      const std::size_t other = nodes_[index].earlier[followed[index]++];
      if (marks[other] == Mark::on_path) {
        throw os::Error(fmt::format(
            "cannot order the tests: {} waits for {}, and so for itself. Break the cycle in their DEPENDS or "
            "FIXTURES properties.",
            cases_[index].id.name, cases_[other].id.name));
      }
      if (marks[other] == Mark::unseen) path.push_back(other);
    }
  }
}

std::optional<Scheduler::Turn> Scheduler::next() {
  std::unique_lock lock(mutex_);
  for (; !is_stopped_ && handed_out_ < nodes_.size(); changed_.wait(lock)) {
    const auto index = take_ready();
    if (!index) continue;
    ++handed_out_;
    processors_in_use_ += processors_for(*index);
    for (const std::string& name : constraints(*index).locks) resource(*index, name).is_held = true;
    Turn turn{*index};
    for (const std::size_t set_up : nodes_[*index].set_ups) {
      if (nodes_[set_up].has_failed) turn.failed_set_up = cases_[set_up].id.name;
    }
    return turn;
  }
  return std::nullopt;
}

// A case whose resource is held leaves `ready_`, so that no case is looked at again and again.
std::optional<std::size_t> Scheduler::take_ready() {
  while (!ready_.empty()) {
    const std::size_t index = by_rank_[*ready_.begin()];
    if (processors_in_use_ + processors_for(index) > processors_) break;
    ready_.erase(ready_.begin());
    const std::vector<std::string>& locks = constraints(index).locks;
    const auto held =
        std::ranges::find_if(locks, [&](const std::string& name) { return resource(index, name).is_held; });
    if (held == locks.end()) return index;
    resource(index, *held).waiting.insert(nodes_[index].rank);
    // It may have been woken for another resource, which now goes to the next in line.
    wake_waiters(index);
  }
  return std::nullopt;
}

void Scheduler::wake_waiters(std::size_t index) {
  for (const std::string& name : constraints(index).locks) {
    auto& [is_held, waiting] = resource(index, name);
    if (!is_held && !waiting.empty()) ready_.insert(waiting.extract(waiting.begin()));
  }
}

void Scheduler::finish(const Turn& turn, results::Status status) {
  const std::scoped_lock lock(mutex_);
  processors_in_use_ -= processors_for(turn.index);
  nodes_[turn.index].has_failed = results::is_failure(status);
  for (const std::string& name : constraints(turn.index).locks) resource(turn.index, name).is_held = false;
  wake_waiters(turn.index);
  for (const std::size_t later : nodes_[turn.index].later) {
    if (--nodes_[later].unfinished_earlier == 0) ready_.insert(nodes_[later].rank);
  }
  changed_.notify_all();
}

void Scheduler::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

}  // namespace caseprof::runner
