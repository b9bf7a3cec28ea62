// Programs in unusual states that run one section, chosen by the first argument. Each exits with 0 if it
// behaved as it does unprofiled.

#include <caseprof/caseprof.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"
#include "spin.h"

FRAME void burn(void) { SPIN_MS(100); }

static void run_section(void) {
  const char* options[] = {"profile=cpu", NULL};
  caseprof_section section;
  caseprof_begin("corner", options, &section);
  burn();
  caseprof_end(section, CASEPROF_OUTCOME_PASSED);
}

static void with_freed_alternate_stack(void) {
  const stack_t stack = {mmap(NULL, 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, 65536};
  REQUIRE(sigaltstack(&stack, NULL) == 0);
  run_section();
}

static void* outlive(void* main_thread) {
  REQUIRE(pthread_join((pthread_t)main_thread, NULL) == 0);
  usleep(50000);  // the join returns before the kernel has finished with that thread
  run_section();
  exit(0);
}

static void after_main_has_exited(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, outlive, (void*)pthread_self()) == 0);
  pthread_exit(NULL);
}

static void with_data_file_as_descriptor_2(void) {
  close(STDERR_FILENO);
  REQUIRE(open("data", O_RDWR | O_CREAT, 0666) == STDERR_FILENO);
  run_section();
  REQUIRE(lseek(STDERR_FILENO, 0, SEEK_END) == 0);
}

static void before_first_child_of_namespace(void) {
  if (unshare(CLONE_NEWPID) != 0) exit(77);
  run_section();
  const pid_t child = fork();
  if (child == 0) _exit(getpid() == 1 ? 0 : 1);
  int status = 1;
  REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static atomic_int has_begun;

static void* hold_sections(void* unused) {
  const char* options[] = {"profile=cpu", NULL};
  for (;;) {
    caseprof_section section;
    if (caseprof_begin("corner", options, &section) == CASEPROF_MISUSED) _exit(3);
    has_begun = 1;
    usleep(200);
    if (caseprof_end(section, CASEPROF_OUTCOME_PASSED) == CASEPROF_MISUSED) _exit(3);
  }
  return unused;
}

static void exit_beside_a_thread_in_sections(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, hold_sections, NULL) == 0);
  while (!has_begun) sched_yield();
}

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  if (strcmp(argv[1], "plain") == 0) run_section();
  if (strcmp(argv[1], "alternate_stack") == 0) with_freed_alternate_stack();
  if (strcmp(argv[1], "main_exited") == 0) after_main_has_exited();
  if (strcmp(argv[1], "descriptor_2") == 0) with_data_file_as_descriptor_2();
  if (strcmp(argv[1], "namespace") == 0) before_first_child_of_namespace();
  if (strcmp(argv[1], "exit_beside") == 0) exit_beside_a_thread_in_sections();
  return 0;
}
