// The standard's futures have no continuations, so a thread of ours waits for each.
#pragma once

#include <chrono>
#include <cstring>
#include <future>
#include <thread>
#include <type_traits>
#include <utility>

#include "caseprof/completion.hpp"

namespace caseprof::detail {

// Whether it comes from std::async, so that dropping it waits for the work. Programs rely on both kinds, and
// only the library's own classes tell them apart.
template <class Future>
bool waits_when_dropped([[maybe_unused]] const Future& future) {
#if defined(__GLIBCXX__) && defined(__cpp_rtti)
  const std::__future_base::_State_base* state[1] = {};
  std::memcpy(static_cast<void*>(state), static_cast<const void*>(&future), sizeof state);
  return dynamic_cast<const std::__future_base::_Async_state_commonV2*>(state[0]) != nullptr;
#else
  return false;
#endif
}

template <class Value, class Future, class Done>
std::future<Value> follow_standard_future(Future future, Done done) {
  const bool is_deferred = future.wait_for(std::chrono::seconds(0)) == std::future_status::deferred;
  const bool waits = waits_when_dropped(future);
  auto finish = [inner = std::move(future), section = std::move(done)]() mutable -> Value {
    return section.finish([&inner]() -> Value { return inner.get(); });
  };
  if (is_deferred || waits)
    return std::async(is_deferred ? std::launch::deferred : std::launch::async, std::move(finish));
  std::packaged_task<Value()> task(std::move(finish));
  std::future<Value> followed = task.get_future();
  std::thread(std::move(task)).detach();
  return followed;
}

}  // namespace caseprof::detail

template <class Value>
struct caseprof::Continuation<std::future<Value>> {
  template <class Done>
  static std::future<Value> follow(std::future<Value> future, Done done) {
    return future.valid() ? detail::follow_standard_future<Value>(std::move(future), std::move(done))
                          : std::move(future);
  }
};

template <class Value>
struct caseprof::Continuation<
    std::shared_future<Value>,
    std::enable_if_t<std::is_void_v<Value> || std::is_copy_constructible_v<Value>>> {
  template <class Done>
  static std::shared_future<Value> follow(std::shared_future<Value> future, Done done) {
    return future.valid() ? detail::follow_standard_future<Value>(std::move(future), std::move(done)).share()
                          : future;
  }
};
