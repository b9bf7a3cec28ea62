#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "habits.h"

// What follows the habit's name on the command line.
extern char** words;

// Gives every profiler something to do, for several ticks, and makes no system call.
void busy(void);

static inline void await_success(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}
