// steps SCENARIO [ARGUMENT...] makes spans whose sequences are known.
#include <caseprof/caseprof.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define SPAN(name, ...)                                   \
  do {                                                    \
    const caseprof_span span = CASEPROF_SPAN_BEGIN(name); \
    __VA_ARGS__;                                          \
    caseprof_span_end(span);                              \
  } while (0)

static const char* const* arguments;
static pthread_barrier_t barrier;

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void parse(void) { SPAN("parse", (void)0); }
static void fetch(void) { SPAN("fetch", (void)0); }
static void row(void) { SPAN("row", parse()); }

// One letter for each step.
static void follow(const char* plan) {
  for (; *plan != '\0'; ++plan) {
    if (*plan == 'p') parse();
    if (*plan == 'f') fetch();
    if (*plan == 'r') row();
    if (*plan == 'm') CASEPROF_MARK("sent");
  }
}
static void request(const char* plan) { SPAN("request", follow(plan)); }

static void plans(void) {
  for (const char* const* plan = arguments; *plan != NULL; ++plan) request(*plan);
}

static void nap(void) { SPAN("nap", usleep(20000)); }
static void timed(void) {
  const long start_ns = now_ns();
  SPAN("day", SPIN_MS(10); nap(); CASEPROF_MARK("awake"));
  printf("start %ld\nend %ld\n", start_ns, now_ns());
}

static void* serve(void* count) {
  request("p");
  pthread_barrier_wait(&barrier);
  for (long turn = 1; turn < *(long*)count; ++turn) request("p");
  return NULL;
}

// WAVES of THREADS, all of a wave alive at once, with COUNT requests each.
static void crowd(void) {
  const unsigned size = (unsigned)atoi(arguments[1]);
  long count = atol(arguments[2]);
  pthread_t threads[256];
  pthread_barrier_init(&barrier, NULL, size);
  for (int wave = atoi(arguments[0]); wave > 0; --wave) {
    for (unsigned index = 0; index < size; ++index) pthread_create(&threads[index], NULL, serve, &count);
    for (unsigned index = 0; index < size; ++index) pthread_join(threads[index], NULL);
  }
}

static void descend(int depth) {  // NOLINT(misc-no-recursion): is what is tested
  if (depth > 0) SPAN("level", descend(depth - 1));
}
static void depths(void) {
  for (int depth = 300; depth > 0; --depth) descend(depth);
}

static jmp_buf escape;
static void leap(void) { SPAN("leap", parse(); longjmp(escape, 1)); }
static void mismatches(void) {
  SPAN("catcher", if (setjmp(escape) == 0) leap());
  const caseprof_span twice = CASEPROF_SPAN_BEGIN("twice");
  caseprof_span_end(twice);
  caseprof_span_end(twice);
  request("p");
}

static void crash(void) {
  request("p");
  request("p");
  SPAN("doomed", fetch(); raise(SIGKILL));
}

static void forks(void) {
  pid_t child = 0;
  request("p");
  SPAN("forking", child = fork());
  request("p");
  if (child == 0) _exit(0);
  waitpid(child, NULL, 0);
}

static volatile sig_atomic_t alarms;
static void on_alarm(int number) {
  (void)number;
  CASEPROF_MARK("alarm");  // NOLINT(bugprone-signal-handler): its safety is what is tested
  ++alarms;
}
static void signals(void) {
  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  long spans = 0;
  errno = EDOM;
  for (; alarms < 50; ++spans) parse();
  printf("kept_errno %d\n", errno == EDOM);
  signal(SIGALRM, SIG_IGN);
  printf("spans %ld\nalarms %d\n", spans, alarms);
}

static void* fetch_elsewhere(void* unused) {
  fetch();
  return unused;
}

// The arguments are the section's options.
static void sections(void) {
  for (int turn = 0; turn < 3; ++turn) {
    request("f");
    caseprof_section section = 0;
    caseprof_begin("load", arguments, &section);
    request("p");
    pthread_t thread;
    pthread_create(&thread, NULL, fetch_elsewhere, NULL);
    pthread_join(thread, NULL);
    request("p");
    caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  }
}

static void edges(void) {
  const char* const options[] = {"profile=latency", NULL};
  caseprof_section outer = 0;
  caseprof_section inner = 0;
  caseprof_begin("outer", options, &outer);
  SPAN("early", caseprof_begin("inner", options, &inner));
  SPAN("late", parse(); caseprof_end(inner, CASEPROF_OUTCOME_PASSED));
  caseprof_end(outer, CASEPROF_OUTCOME_PASSED);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"plans", plans},     {"timed", timed},      {"crowd", crowd}, {"depths", depths},
                   {"crash", crash},     {"forks", forks},      {"edges", edges}, {"mismatches", mismatches},
                   {"signals", signals}, {"sections", sections}};
  for (size_t index = 0; argc > 1 && index < sizeof scenarios / sizeof *scenarios; ++index) {
    if (strcmp(argv[1], scenarios[index].name) != 0) continue;
    arguments = (const char* const*)argv + 2;
    scenarios[index].run();
    return 0;
  }
  return 2;
}
