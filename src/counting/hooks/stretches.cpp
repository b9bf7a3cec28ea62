#include "counting/hooks/stretches.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe/variables.hpp"
#include "wire/counting.hpp"

namespace caseprof::counting::hooks {
namespace {

// Enough to outweigh what only a first iteration does, and little beside Valgrind's own start.
constexpr std::int64_t instructions_per_loop = 2'000'000;

constinit pthread_mutex_t loop_mutex = PTHREAD_MUTEX_INITIALIZER;
constinit std::int64_t planned_iterations = wire::iterations_by_size;
constinit std::atomic<int> loops_finished = 0;
constinit std::atomic<std::int64_t> loop_iterations = 0;
constinit bool is_in_loop = false;

// Callgrind collects for each thread apart.
constinit thread_local int framework_depth = 0;
constinit thread_local bool is_thread_paused = false;

bool is_counted_enough() {
  return loops_finished >= (planned_iterations == wire::iterations_of_author ? 1 : 2);
}

void dump_stretch(std::int64_t iterations, std::int64_t planned) {
  char trigger[80];
  std::snprintf(trigger, sizeof trigger, "%s%ld %ld", wire::stretch_trigger, iterations, planned);
  CALLGRIND_DUMP_STATS_AT(trigger);
}

// Callgrind has no request for its count, but ends each dump with it. Nothing here touches the heap, whose
// state would show in the next loop's count.
std::int64_t instructions_in_first_dump() {
  const char* folder = probe::find_variable(wire::count_dumps_variable);
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%s/%d.1", folder != nullptr ? folder : "", ::getpid());
  const int file = ::open(path, O_RDONLY | O_CLOEXEC);
  char tail[400] = {};
  ::lseek(file, 1 - static_cast<off_t>(sizeof tail), SEEK_END);
  const bool was_read = ::read(file, tail, sizeof tail - 1) > 0;
  ::close(file);
  constexpr char label[] = "\ntotals:";
  const char* totals = was_read ? std::strstr(tail, label) : nullptr;
  return totals != nullptr ? std::strtoll(totals + sizeof label - 1, nullptr, 10) : 0;
}

// A power of ten, so that two builds seldom differ in it.
std::int64_t iterations_for_size(std::int64_t instructions) {
  std::int64_t iterations = 1;
  while (instructions > 0 && 10 * iterations * instructions <= instructions_per_loop) iterations *= 10;
  return iterations;
}

[[gnu::constructor]] void read_plan() {
  if (const char* text = probe::find_variable(wire::count_iterations_variable))
    planned_iterations = std::strtoll(text, nullptr, 10);
}

}  // namespace

void plan_iterations(std::int64_t iterations) { planned_iterations = iterations; }

void begin_test() { CALLGRIND_START_INSTRUMENTATION; }

void end_test() {
  CALLGRIND_TOGGLE_COLLECT;
  dump_stretch(1, 1);
  CALLGRIND_TOGGLE_COLLECT;
  CALLGRIND_STOP_INSTRUMENTATION;
}

std::int64_t iterations_for_loop(std::int64_t asked) {
  if (is_counted_enough()) return asked;
  CALLGRIND_START_INSTRUMENTATION;
  if (planned_iterations == wire::iterations_of_author) return asked;
  return loops_finished == 0 ? 1 : planned_iterations;
}

void enter_framework() {
  if (framework_depth++ > 0 || is_thread_paused) return;
  if (!is_counted_enough()) CALLGRIND_START_INSTRUMENTATION;
  CALLGRIND_TOGGLE_COLLECT;
}

void leave_framework() {
  if (--framework_depth == 0 && !is_thread_paused) CALLGRIND_TOGGLE_COLLECT;
}

void start_loop() {
  ::pthread_mutex_lock(&loop_mutex);
  if (!is_in_loop) CALLGRIND_ZERO_STATS;
  is_in_loop = true;
  ::pthread_mutex_unlock(&loop_mutex);
  is_thread_paused = false;
}

void set_paused(bool is_paused) { is_thread_paused = is_paused; }

void add_iterations(std::int64_t count) { loop_iterations += count; }

void finish_loop() {
  ::pthread_mutex_lock(&loop_mutex);
  if (is_in_loop && !is_counted_enough()) {
    dump_stretch(loop_iterations.exchange(0), loops_finished == 0 ? 1 : planned_iterations);
    if (planned_iterations == wire::iterations_by_size)
      planned_iterations = iterations_for_size(instructions_in_first_dump());
    ++loops_finished;
    if (is_counted_enough()) CALLGRIND_STOP_INSTRUMENTATION;
  }
  is_in_loop = false;
  ::pthread_mutex_unlock(&loop_mutex);
  is_thread_paused = false;
}

}  // namespace caseprof::counting::hooks
