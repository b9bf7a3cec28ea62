// Lets a section follow a boost::future. It needs BOOST_THREAD_VERSION 4 or more, for `then`, and
// Boost.Chrono.
#pragma once

#include <boost/thread/future.hpp>
#include <memory>

#include "caseprof/caseprof.hpp"

template <class Value>
struct caseprof::Continuation<boost::future<Value>> {
  template <class Done>
  static boost::future<Value> follow(boost::future<Value> future, Done done) {
    if (!future.valid()) return future;
    // Boost copies a continuation, and leaves one that is to be deferred for whoever asks for the result.
    const bool is_deferred = future.wait_for(boost::chrono::seconds(0)) == boost::future_status::deferred;
    return future.then(
        is_deferred ? boost::launch::deferred : boost::launch::sync,
        [shared = std::make_shared<Done>(std::move(done))](boost::future<Value> ready) -> Value {
          return shared->template finish<boost::broken_promise>([&ready]() -> Value { return ready.get(); });
        });
  }
};
