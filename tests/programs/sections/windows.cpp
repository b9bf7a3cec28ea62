// What a section covers, and what can be read back from it.
#include <unistd.h>

#include <coroutine>
#include <cstring>
#include <semaphore>
#include <thread>
#include <vector>

#include "scenario.hpp"

using caseprof::profile_section;
using caseprof::Section;

SCENARIO(edges) {
  before(20);
  say("result", profile_section(
                    "load", [] { return inside(40), 42; }, options));
  after(20);
}

SCENARIO(files) {
  profile_section(
      "load", [] { inside(10); }, options);
  const std::string folder = caseprof::report("load").folder();
  say("folder", folder.c_str());
  for (const char* file : {"case.json", "cpu.pb.gz", "cpu.svg", "heap.pb.gz"}) {
    say(file, access((folder + '/' + file).c_str(), R_OK) == 0);
  }
}

// If sampling began late or ended early, such short sections would lose most of their samples.
SCENARIO(short_sections) {
  for (int turn = 0; turn < 20; ++turn) {
    before(1);
    profile_section(
        "load", [] { inside(2); }, options);
    after(1);
  }
}

SCENARIO(threads) {
  std::binary_semaphore go(0);
  std::thread earlier([&] {
    go.acquire();
    before(30);
    churn(100, 8);
  });
  const auto body = [&] {
    go.release();
    std::thread later(after, 30);
    inside(30);
    earlier.join();
    later.join();
  };
  profile_section("load", body, options);
}

SCENARIO(nested) {
  const Section outer("outer", options);
  before(20);
  profile_section(
      "inner", [] { inside(30); }, options);
  after(20);
}

SCENARIO(overlap) {
  std::binary_semaphore begun(0);
  std::binary_semaphore first_ended(0);
  Section first("first", options);
  before(20);
  std::thread other([&] {
    const Section second("second", options);
    elsewhere(20);
    begun.release();
    first_ended.acquire();
    after(20);
  });
  begun.acquire();
  first.stop();
  first_ended.release();
  other.join();
}

SCENARIO(reruns) {
  for (const auto work : {before, inside, after})
    profile_section(
        "load", [&] { work(20); }, options);
}

SCENARIO(library_calls) {
  std::vector<char> bytes(1 << 20);
  const Section section("load", options);
  for (const int64_t end = thread_cpu_us() + 40'000; thread_cpu_us() < end;) {
    void* (*volatile fill)(void*, int, size_t) = std::memset;
    fill(bytes.data(), 1, bytes.size());
  }
}

namespace shop {
template <class Item>
FRAME void* stock(int count) {
  churn(10, 100);
  return std::malloc(count * sizeof(Item));
}
}  // namespace shop

SCENARIO(read_back) {
  churn(7, 7);
  void* kept = profile_section(
      "load", [] { return inside(30), shop::stock<int>(500); }, options);
  std::free(kept);
  const caseprof::Report report = caseprof::report("load");
  say("allocations", report.allocations());
  say("allocated", report.allocated_bytes());
  say("live", report.live_bytes());
  say("peak", report.peak_bytes());
  say("by_name", report.value("alloc_space"));
  say("inclusive", report.inclusive("stock").allocations());
  say("scoped", report.inclusive("shop::stock").allocations());
  say("self_of_caller", report.self("main").allocations());
  say("cpu", report.cpu_time().count());
  say("cpu_inside", report.inclusive("inside").cpu_time().count());
  say_thrown<caseprof::Error>("calls", [&] { return report.calls(); });
  say_thrown<caseprof::Error>("unknown", [] { return caseprof::report("never run").cpu_time(); });
}

// Every way in, inside an outer section that would count what they allocate.
SCENARIO(no_allocations) {
  const char* name = "a name too long for a short string's own buffer";
  auto decorated = caseprof::profiled(name, churn, options);
  Section outer("outer", options);
  profile_section(
      name, [] { churn(1, 8); }, options);
  decorated(2, 8);
  Section(name, options).stop();
  outer.stop();
  say("outer", caseprof::report("outer").allocations());
  say("empty", caseprof::report(name).allocations());
}

namespace {

struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
};

struct ResumeOn : std::suspend_always {
  std::thread* thread;
  void await_suspend(std::coroutine_handle<> rest) const {
    std::thread& target = *thread;  // this object may be gone once the thread runs
    target = std::thread(rest);
  }
};

Detached hop(std::thread& thread, const caseprof::Options& options) {
  const Section section("load", options);
  inside(20);
  co_await ResumeOn{{}, &thread};
  elsewhere(20);
}

}  // namespace

SCENARIO(coroutine) {
  std::thread thread;
  hop(thread, options);
  thread.join();
  after(20);
}
