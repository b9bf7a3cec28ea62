/* The C interface of caseprof, on which caseprof.hpp is built. Every function may be called from any thread,
 * and leaves errno alone. */
#ifndef CASEPROF_CASEPROF_H
#define CASEPROF_CASEPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum caseprof_status {
  CASEPROF_OK = 0,
  /* Nothing is profiled: that is turned off, or it failed and a warning has been printed. */
  CASEPROF_INACTIVE = 1,
  /* Profiling failed under the `strict` option, or a value cannot be read. See caseprof_last_error. */
  CASEPROF_FAILED = -1,
  /* The call is wrong at this point. See caseprof_last_error. */
  CASEPROF_MISUSED = -2
} caseprof_status;

/* A section's status in the report. */
typedef enum caseprof_outcome {
  CASEPROF_OUTCOME_PASSED = 0,
  CASEPROF_OUTCOME_FAILED = 1,
  CASEPROF_OUTCOME_SKIPPED = 2,
  CASEPROF_OUTCOME_THREW = 3
} caseprof_outcome;

typedef enum caseprof_extent { CASEPROF_INCLUSIVE = 0, CASEPROF_SELF = 1 } caseprof_extent;

/* An open section; zero is none. */
typedef uint64_t caseprof_section;

#ifndef CASEPROF_DISABLE

#pragma GCC visibility push(default)

/* `options` is null, or a null-terminated list like {"profile=cpu,heap", "threads=current", NULL}.
 * Unless the status is CASEPROF_OK, `*section` is set to zero. */
caseprof_status caseprof_begin(const char* name, const char* const* options, caseprof_section* section);
/* For a section that ends on this thread before the calling function returns. It is inactive within another
 * such section of the same name on this thread, so that recursion is profiled once. */
caseprof_status caseprof_begin_scoped(const char* name, const char* const* options,
                                      caseprof_section* section);
/* May be called on another thread. Returns once the section's files exist. */
caseprof_status caseprof_end(caseprof_section section, caseprof_outcome outcome);
/* Zero if a section of this name is already known to be inactive. Takes a few nanoseconds. */
int caseprof_is_wanted(const char* name, size_t name_size);

/* The whole application, as the section "application". Inactive unless the `enable` option is on. */
caseprof_status caseprof_start(const char* const* options);
caseprof_status caseprof_stop(void);
int caseprof_is_running(void);

/* Reads a metric, such as "cpu" or "alloc_space", from this process's last finished run of a section.
 * A null `function` gives the section's total. Fails, and never gives zero, for a metric not recorded. */
caseprof_status caseprof_read(const char* section, const char* metric, const char* function,
                              caseprof_extent extent, int64_t* value);
/* The absolute path of the folder that holds the files of that run. */
caseprof_status caseprof_folder(const char* section, char* path, size_t path_size);

/* What went wrong in this thread's last call that failed or was misused. */
const char* caseprof_last_error(void);

#pragma GCC visibility pop

#else
#include "caseprof/disabled.h"
#endif

#ifdef __cplusplus
}
#endif

#endif
