// scenes NAME: threads that contend in one way. Prints the waiting that they timed themselves, in
// nanoseconds.
#include <pthread.h>

#include <atomic>
#include <caseprof/caseprof.hpp>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "spin.h"

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::mutex table_mu;
std::mutex log_mu;
std::recursive_timed_mutex nested_mu;
std::shared_mutex shared_mu;
pthread_spinlock_t spinning;

namespace {

constexpr auto hold_time = 20ms;
constexpr int turns = 8;

std::atomic<std::int64_t> waited_ns;
std::atomic<int> step;
std::condition_variable changed;
bool is_ready = false;

void advance_from(int wanted) {
  while (step != wanted) std::this_thread::sleep_for(50us);
  ++step;
}

class Stopwatch {
 public:
  Stopwatch() = default;
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { waited_ns += (Clock::now() - start_).count(); }

 private:
  Clock::time_point start_ = Clock::now();
};

// Each turn, the holder has the lock before the waiter asks for it.
INLINE void keep_it() {
  ++step;
  advance_from(2);
  std::this_thread::sleep_for(hold_time);
}

void contend(void (*holder)(), void (*waiter)()) {
  for (int turn = 0; turn < turns; ++turn) {
    step = 0;
    const std::jthread holding(holder);
    advance_from(1);
    waiter();
  }
}

class Mutex {
 public:
  FRAME void Lock() { pthread_mutex_lock(&inner_); }
  FRAME void Unlock() { pthread_mutex_unlock(&inner_); }

 private:
  pthread_mutex_t inner_ = PTHREAD_MUTEX_INITIALIZER;
};
Mutex* shard = nullptr;

}  // namespace

extern "C" {

FRAME void flush() {
  const std::lock_guard held(table_mu);
  keep_it();
}
FRAME void lookup() {
  Stopwatch(), table_mu.lock();
  table_mu.unlock();
}
FRAME void rotate() {
  for (int turn = 0; turn < turns; ++turn) {
    const std::lock_guard held(log_mu);
    std::this_thread::sleep_for(hold_time);
  }
}

FRAME void inner_user() { const std::lock_guard held(nested_mu); }
FRAME void outer_holder() {
  const std::lock_guard held(nested_mu);
  keep_it();
  inner_user();
}
FRAME void impatient() {
  for (const Stopwatch watch; !nested_mu.try_lock_for(3ms);) {
  }
  nested_mu.unlock();
}

FRAME void long_reader() {
  const std::shared_lock held(shared_mu);
  const std::jthread other([] {
    std::this_thread::sleep_for(hold_time / 2);
    if (shared_mu.try_lock_shared()) shared_mu.unlock_shared();
  });
  keep_it();
}
FRAME void writer() {
  Stopwatch(), shared_mu.lock();
  shared_mu.unlock();
}
FRAME void long_writer() {
  const std::lock_guard held(shared_mu);
  keep_it();
}
FRAME void reader() {
  Stopwatch(), shared_mu.lock_shared();
  shared_mu.unlock_shared();
}

FRAME void spin_holder() {
  pthread_spin_lock(&spinning);
  keep_it();
  pthread_spin_unlock(&spinning);
}
FRAME void spinner() {
  Stopwatch(), pthread_spin_lock(&spinning);
  pthread_spin_unlock(&spinning);
}

// The consumer sleeps three times as long as it then waits for the mutex.
FRAME void producer() {
  ++step;
  advance_from(3);
  std::this_thread::sleep_for(3 * hold_time);
  const std::lock_guard held(table_mu);
  is_ready = true;
  changed.notify_one();
  Stopwatch(), std::this_thread::sleep_for(hold_time);
}
FRAME void consumer() {
  std::unique_lock held(table_mu);
  ++step;
  changed.wait(held, [] { return std::exchange(is_ready, false); });
}

FRAME void open_shard(Mutex& mutex) {
  mutex.Lock();
  mutex.Unlock();
}
FRAME void shard_holder() {
  shard->Lock();
  keep_it();
  shard->Unlock();
}
FRAME void shard_user() {
  Stopwatch(), shard->Lock();
  (shard++)->Unlock();
}

FRAME void table_then_log() {
  const std::lock_guard first(table_mu);
  ++step;
  advance_from(2);
  const std::lock_guard second(log_mu);
}
FRAME void log_then_table() {
  const std::lock_guard first(log_mu);
  advance_from(1);
  const std::lock_guard second(table_mu);
}

}  // extern "C"

int main(int /*count*/, char** arguments) {
  const std::map<std::string_view, void (*)()> scenes{
      {"mutex",
       [] {
         const std::jthread unwanted(rotate);
         contend(flush, lookup);
       }},
      {"recursive", [] { contend(outer_holder, impatient); }},
      {"readers", [] { contend(long_reader, writer); }},
      {"writers", [] { contend(long_writer, reader); }},
      {"spin", [] { contend(spin_holder, spinner); }},
      {"condition", [] { contend(producer, consumer); }},
      {"instances",
       [] {
         std::vector<Mutex> shards(1000);
         for (Mutex& each : shards) open_shard(each);
         shard = shards.data();
         contend(shard_holder, shard_user);
       }},
      {"deadlock",
       [] {
         const std::jthread other(table_then_log);
         log_then_table();
       }},
      {"calm", rotate},
      {"section", [] {
         contend(long_writer, reader);
         waited_ns = 0;
         caseprof::profile_section("load", [] { contend(flush, lookup); },
                                   {.profilers = {caseprof::Profiler::locks}});
         const auto report = caseprof::report("load");
         std::printf("caused %ld\nvictim %ld\ncontentions %ld\n", report.self("flush").caused_wait().count(),
                     report.self("lookup").lock_wait().count(), report.contentions());
       }}};
  pthread_spin_init(&spinning, PTHREAD_PROCESS_PRIVATE);
  scenes.at(arguments[1])();
  std::printf("waited %ld\n", waited_ns.load());
}
