#include "runner/session/naming_queue.hpp"

namespace caseprof::runner::session {

void NamingQueue::advance() {
  if (requested_ > 0 && *are_looked_up_) name_first(requested_);
  if (requested_ > 0 || waiting_.empty()) return;
  requested_ = waiting_.size();
  recording_.tree().name_ahead();
  are_looked_up_ = std::make_shared<std::atomic<bool>>(false);
  recording_.workspace().modules().when_named([flag = are_looked_up_] { *flag = true; });
}

void NamingQueue::name_first(std::size_t count) {
  for (requested_ = 0; count > 0; --count) {
    const std::unique_ptr<OpenCase> ended = std::move(waiting_.front());
    waiting_.pop_front();
    name_(*ended);
  }
}

}  // namespace caseprof::runner::session
