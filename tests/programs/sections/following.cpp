// Sections that follow futures and coroutines. Each is named after its kind, and the program checks what
// passes through.
#define BOOST_THREAD_VERSION 4

// Asio 1.74 knows only of the coroutines that clang had before C++20.
#ifdef __clang__
#define BOOST_ASIO_HAS_CO_AWAIT 1
#define BOOST_ASIO_HAS_STD_COROUTINE 1
#endif

#include <utility>

// After <utility>, which these headers use but do not include.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <caseprof/boost_thread.hpp>

#include "require.h"
#include "spin.h"

namespace asio = boost::asio;
using caseprof::profile_section;

extern "C" FRAME void inside() { SPIN_MS(40); }
extern "C" FRAME void after() { SPIN_MS(20); }

namespace {

template <typename Exception>
bool throws(const auto& call) {
  try {
    call();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

void standard_futures(bool is_profiled) {
  std::promise<std::unique_ptr<int>> promise;
  auto promised = profile_section("promised", [&] { return promise.get_future(); });
  REQUIRE(promised.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
  inside();
  promise.set_value(std::make_unique<int>(7));
  REQUIRE(*promised.get() == 7);
  REQUIRE(!is_profiled || caseprof::report("promised").inclusive("inside").cpu_time().count() > 0);
  after();

  auto deferred = profile_section("deferred", [] { return std::async(std::launch::deferred, inside); });
  REQUIRE(deferred.wait_for(std::chrono::seconds(0)) == std::future_status::deferred);
  deferred.get();

  auto shared = profile_section(
      "threw", [] { return std::async([]() -> int { throw std::range_error(""); }).share(); });
  REQUIRE(throws<std::range_error>([&] { shared.get(); }));

  // Dropping the one kind waits for its work, and dropping the other does not.
  bool is_done = false;
  profile_section("joined", [&] {
    return std::async(std::launch::async, [&] {
      inside();
      is_done = true;
    });
  });
  REQUIRE(is_done);
  std::promise<void> never;
  profile_section("dropped unasked", [&] { return never.get_future(); });
  auto broken = profile_section("dropped promise", [] { return std::promise<int&>().get_future(); });
  REQUIRE(throws<std::future_error>([&] { broken.get(); }));
}

void futures_with_continuations() {
  boost::promise<int> promise;
  boost::future<int> continued = profile_section("continued", [&] { return promise.get_future(); });
  inside();
  promise.set_value(7);
  after();
  REQUIRE(continued.get() == 7);
  auto broken = profile_section("dropped continuation", [] { return boost::promise<void>().get_future(); });
  REQUIRE(throws<boost::broken_promise>([&] { broken.get(); }));
}

asio::awaitable<std::unique_ptr<int>> compute(asio::io_context& context, int value) {
  co_await asio::post(context, asio::use_awaitable);
  inside();
  if (value < 0) throw std::range_error("");
  co_return std::make_unique<int>(value);
}

asio::awaitable<void> composing(asio::io_context& context, int& sum) {
  const auto twice = caseprof::profiled("added up", compute);
  for (int turn = 0; turn < 2; ++turn) {
    const std::unique_ptr<int> part = co_await twice(context, 3);
    sum += *part;
  }
  after();
  const auto failing = caseprof::profiled("threw later", compute);
  try {
    co_await failing(context, -1);
  } catch (const std::range_error&) {
    ++sum;
  }
}

void coroutines() {
  asio::io_context context;
  int sum = 0;
  asio::awaitable<void> lambda =
      profile_section("lambda", [&, owned = std::make_unique<int>(100)]() -> asio::awaitable<void> {
        co_await asio::post(context, asio::use_awaitable);
        inside();
        sum += *owned;
      });
  asio::co_spawn(context, std::move(lambda), asio::detached);
  context.run();
  context.restart();
  asio::co_spawn(context, composing(context, sum), asio::detached);
  context.run();
  REQUIRE(sum == 107);
  const auto unstarted = profile_section("dropped task", [&] { return compute(context, 1); });
}

// A coroutine that starts at once, and that nothing can await.
struct Eager {
  struct promise_type {
    Eager get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
};

struct Parking {
  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> waiting) const { *place = waiting; }
  int await_resume() const { return 7; }

  std::coroutine_handle<>* place;
};

Eager awaiting(std::coroutine_handle<>& place) {
  auto parking = profile_section("awaitable", [&] { return Parking{&place}; });
  const int value = co_await parking;
  REQUIRE(value == 7);
  after();
}

}  // namespace

int main(int count, char** /*arguments*/) {  // NOLINT(bugprone-exception-escape): which fails the test
  futures_with_continuations();
  coroutines();
  std::coroutine_handle<> parked;
  awaiting(parked);
  inside();
  parked.resume();
  standard_futures(count == 1);
}
