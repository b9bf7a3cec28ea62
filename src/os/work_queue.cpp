#include "os/work_queue.hpp"

namespace caseprof::os {

WorkQueue::WorkQueue(std::size_t threads, std::size_t max_waiting) : max_waiting_(max_waiting) {
  while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
}

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void WorkQueue::add(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() < max_waiting_; });
  waiting_.push_back(std::move(task));
  changed_.notify_all();
}

void WorkQueue::drop_waiting() {
  const std::lock_guard lock(mutex_);
  waiting_.clear();
  changed_.notify_all();
}

std::size_t WorkQueue::waiting() {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

void WorkQueue::work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const auto task = std::move(waiting_.front());
    waiting_.pop_front();
    changed_.notify_all();
    lock.unlock();
    task();
  }
}

}  // namespace caseprof::os
