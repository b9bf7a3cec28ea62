// turmoil PLUGIN [section]: threads that throw, load, lock, fork and allocate at once. Prints a sum of all
// their work.
#include <caseprof/caseprof.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "require.h"
#include "spin.h"

namespace {

constexpr long thread_count = 4;
constexpr long turns = 8;
const char* plugin_path = nullptr;
long* passed_on = nullptr;

struct Unwound {
  long& sum;
  ~Unwound() { ++sum; }
};

}  // namespace

extern "C" {

FRAME void throw_from(int depth, long& sum) {
  const Unwound unwound{sum};
  if (depth == 0) throw long{7};
  if (depth > 0) throw_from(depth - 1, sum);
}

FRAME long throwing() {
  long sum = 0;
  try {
    throw_from(4, sum);
  } catch (long thrown) {
    sum += thrown;
  }
  return sum;
}

FRAME long loading(long value) {
  void* plugin = dlopen(plugin_path, RTLD_NOW);
  REQUIRE(plugin != nullptr);
  const long result = reinterpret_cast<long (*)(long)>(dlsym(plugin, "in_plugin"))(value);
  REQUIRE(dlclose(plugin) == 0);
  return result;
}

// Most blocks are deleted by the thread that comes next.
FRAME long allocating() {
  long sum = 0;
  errno = EDOM;
  for (long size = 1; size <= 20; ++size) {
    long* block = new long[size]{size};
    sum += block[0];
    delete[] __atomic_exchange_n(&passed_on, block, __ATOMIC_ACQ_REL);
  }
  return errno == EDOM ? sum : -1;
}

// The first thread keeps the mutex until another waits for it.
FRAME void locking() {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static bool is_first = true;
  REQUIRE(pthread_mutex_lock(&mutex) == 0);
  while (is_first && __atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) < 2) usleep(100);
  is_first = false;
  usleep(300);
  REQUIRE(pthread_mutex_unlock(&mutex) == 0);
}

FRAME int in_child() {
  const caseprof_span span = CASEPROF_SPAN_BEGIN("child");
  void* volatile block = malloc(40);
  free(block);
  caseprof_span_end(span);
  return 5;
}

FRAME long forking() {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) _exit(in_child());
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1000;
}

FRAME void* work(void* total) {
  long sum = 0;
  for (long turn = 0; turn < turns; ++turn) {
    const caseprof_span span = CASEPROF_SPAN_BEGIN("turn");
    sum += throwing() + loading(turn) + allocating();
    locking();
    if (turn % 4 == 1) sum += forking();
    SPIN_MS(0.6);
    caseprof_span_end(span);
  }
  __atomic_add_fetch(static_cast<long*>(total), sum, __ATOMIC_RELAXED);
  return nullptr;
}
}

int main(int argc, char** argv) {
  plugin_path = argv[1];
  caseprof_section section = 0;
  if (argc > 2) caseprof_begin("turmoil", nullptr, &section);
  long total = 0;
  pthread_t threads[thread_count];
  for (pthread_t& thread : threads) REQUIRE(pthread_create(&thread, nullptr, work, &total) == 0);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  if (section != 0) caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  printf("%ld\n", total);
}
