#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace caseprof::os {

// Runs tasks in the background, in the order given. A task must not throw. The destructor waits for them all.
class WorkQueue {
 public:
  WorkQueue(std::size_t threads, std::size_t max_waiting);
  ~WorkQueue();

  // Blocks while `max_waiting` tasks wait.
  void add(std::function<void()> task);
  void drop_waiting();
  std::size_t waiting();

 private:
  void work();

  std::size_t max_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace caseprof::os
