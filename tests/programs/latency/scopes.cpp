// Spans as C++ scopes: left by an exception, in a template, and in a coroutine that changes its thread.
#include <pthread.h>

#include <caseprof/span.hpp>
#include <coroutine>
#include <cstdio>

namespace {

template <typename Number>
void decode(Number number) {
  CASEPROF_SPAN("decode");
  if (number < 0) throw 1;
  CASEPROF_MARK("decoded");
}

void request(auto number) {
  CASEPROF_SPAN("request");
  try {
    decode(number);
  } catch (int) {
    CASEPROF_SPAN("recover \"<b>\n\xff");
  }
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Task wander() {
  CASEPROF_SPAN("wander");
  co_await std::suspend_always();
}

void* resume(void* task) {
  static_cast<Task*>(task)->handle.resume();
  return nullptr;
}

}  // namespace

int main() {
  Task task = wander();
  pthread_t thread{};
  pthread_create(&thread, nullptr, resume, &task);
  pthread_join(thread, nullptr);

  request(-1);
  request(1);
  request(1.5);
  caseprof_span_end(CASEPROF_SPAN_BEGIN("explicit"));
  std::puts("done");
}
