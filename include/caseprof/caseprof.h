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
  CASEPROF_OUTCOME_THREW = 3,
  /* Its work was dropped unfinished. */
  CASEPROF_OUTCOME_DROPPED = 4
} caseprof_outcome;

typedef enum caseprof_extent { CASEPROF_INCLUSIVE = 0, CASEPROF_SELF = 1 } caseprof_extent;

/* An open section; zero is none. */
typedef uint64_t caseprof_section;

/* An open span of the latency profiler; zero is none. */
typedef uint64_t caseprof_span;

/* A place in the source, in static storage. The macros below make one; a binding for another language sets
 * the first three members, zeroes the rest, and changes none after the first use. */
typedef struct caseprof_site {
  const char* name;
  const char* file;
  uint32_t line;
  uint32_t reserved;
  uint64_t state;
} caseprof_site;

#ifndef CASEPROF_DISABLE

#pragma GCC visibility push(default)

/* `options` is null, or a null-terminated list like {"profile=cpu,heap", "threads=current", NULL}.
 * With "adds-up=true" the section's runs are added up, unless a `rerun` option says otherwise.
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
 * A null `function` gives the section's total. Fails, and never gives zero, for a metric not recorded
 * or a function that the program does not contain. */
caseprof_status caseprof_read(const char* section, const char* metric, const char* function,
                              caseprof_extent extent, int64_t* value);
/* One line that names the costliest stack of that value, for the message of a failed assertion. A null
 * `metric` is the first profiler's default. The text is cut to fit; 4096 bytes hold it. */
caseprof_status caseprof_heaviest_stack(const char* section, const char* metric, const char* function,
                                        caseprof_extent extent, char* text, size_t text_size);
/* The absolute path of the folder that holds the files of that run. */
caseprof_status caseprof_folder(const char* section, char* path, size_t path_size);

/* What went wrong in this thread's last call that failed or was misused. */
const char* caseprof_last_error(void);

/* Saves a jump, which is a large part of a span that is off. */
#if __has_attribute(noplt)
#define CASEPROF_DETAIL_DIRECT __attribute__((noplt))
#else
#define CASEPROF_DETAIL_DIRECT
#endif

/* Spans nest, and end on the thread that began them; any other use is reported in the profile. These three
 * are async-signal-safe, and do nothing unless the latency profiler is recording. */
CASEPROF_DETAIL_DIRECT caseprof_span caseprof_span_begin(caseprof_site* site);
CASEPROF_DETAIL_DIRECT void caseprof_span_end(caseprof_span span);
CASEPROF_DETAIL_DIRECT void caseprof_mark(caseprof_site* site);

#pragma GCC visibility pop

/* A site keeps its first name, so one that is not a constant must not compile. */
#ifdef __cpp_constinit
#define CASEPROF_DETAIL_STATIC static constinit
#else
#define CASEPROF_DETAIL_STATIC static
#endif
#define CASEPROF_DETAIL_SITE(variable, name) \
  CASEPROF_DETAIL_STATIC caseprof_site variable = {name, __FILE__, __LINE__, 0, 0}

/* An expression: the span to give to caseprof_span_end. */
#define CASEPROF_SPAN_BEGIN(name)                     \
  __extension__({                                     \
    CASEPROF_DETAIL_SITE(caseprof_detail_site, name); \
    caseprof_span_begin(&caseprof_detail_site);       \
  })

/* A statement: a moment within the spans that are open on this thread. */
#define CASEPROF_MARK(name)                           \
  do {                                                \
    CASEPROF_DETAIL_SITE(caseprof_detail_site, name); \
    caseprof_mark(&caseprof_detail_site);             \
  } while (0)

#else
#include "caseprof/disabled.h"
#endif

#ifdef __cplusplus
}
#endif

#endif
