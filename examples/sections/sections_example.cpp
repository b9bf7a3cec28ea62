// Each way to profile a part of a program. Run it, then open caseprof-out/index.html.
#include <caseprof/caseprof.hpp>

#include <coroutine>
#include <cstdio>
#include <exception>
#include <future>
#include <thread>

#include "sample_text.hpp"
#include "word_index.hpp"

namespace {

search::WordIndex build_index(int orders) {
  search::WordIndex index;
  for (const std::string& order : search::sample_orders(orders)) index.add(order);
  return index;
}

// The result passes through, and the costs can be read as soon as the call returns.
void callable() {
  const auto index =
      caseprof::profile_section("build", [] { return build_index(3000); }, {.heap_exact = true});
  try {
    std::printf("split_words allocated %ld times\n",
                caseprof::report("build").inclusive("split_words").allocations());
  } catch (const caseprof::Error& error) {
    std::printf("%s\n", error.what());
  }

  const auto find = caseprof::profiled("find", &search::WordIndex::find, {.rerun = caseprof::Rerun::merge});
  for (const char* query : {"blue kettle", "shipped"}) {
    std::printf("%s: %zu orders\n", query, find(index, query).size());
  }
}

// profile_section refuses a callable that returns a future. A Section lasts until the result is in.
void future() {
  caseprof::Section section("future");
  std::future<search::WordIndex> index = std::async(build_index, 3000);
  index.wait();
  section.stop();
}

// A Section moves to where the work completes.
void callback() {
  std::jthread worker([section = caseprof::Section("callback")]() mutable {
    build_index(3000);
    section.stop();
  });
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

struct ContinueOn : std::suspend_always {
  std::jthread* worker;
  void await_suspend(std::coroutine_handle<> rest) const {
    std::jthread& target = *worker;  // this object may be gone once the thread runs
    target = std::jthread(rest);
  }
};

// It refuses tasks and awaitables too. A Section in the coroutine spans co_await, and ends on the worker.
Task coroutine(std::jthread& worker) {
  const caseprof::Section section("coroutine");
  build_index(2000);
  co_await ContinueOn{{}, &worker};
  build_index(2000);
}

}  // namespace

int main() {          // NOLINT(bugprone-exception-escape): only under `strict`
  caseprof::start();  // does nothing without CASEPROF_ENABLE=true
  callable();
  future();
  callback();
  std::jthread worker;
  coroutine(worker);
  worker.join();
  caseprof::stop();
}
