/* What caseprof.h declares under CASEPROF_DISABLE: functions that do nothing and need no library. */
#ifndef CASEPROF_CASEPROF_H
#error "define CASEPROF_DISABLE and use caseprof.h instead"
#endif

static inline caseprof_status caseprof_begin(const char* name, const char* const* options,
                                             caseprof_section* section) {
  (void)name, (void)options;
  if (section) *section = 0;
  return CASEPROF_INACTIVE;
}

static inline caseprof_status caseprof_begin_scoped(const char* name, const char* const* options,
                                                    caseprof_section* section) {
  return caseprof_begin(name, options, section);
}

static inline caseprof_status caseprof_end(caseprof_section section, caseprof_outcome outcome) {
  (void)section, (void)outcome;
  return CASEPROF_INACTIVE;
}

static inline int caseprof_is_wanted(const char* name, size_t name_size) {
  (void)name, (void)name_size;
  return 0;
}

static inline caseprof_status caseprof_start(const char* const* options) {
  (void)options;
  return CASEPROF_INACTIVE;
}

static inline caseprof_status caseprof_stop(void) { return CASEPROF_INACTIVE; }

static inline int caseprof_is_running(void) { return 0; }

static inline caseprof_status caseprof_read(const char* section, const char* metric, const char* function,
                                            caseprof_extent extent, int64_t* value) {
  (void)section, (void)metric, (void)function, (void)extent, (void)value;
  return CASEPROF_FAILED;
}

static inline caseprof_status caseprof_heaviest_stack(const char* section, const char* metric,
                                                      const char* function, caseprof_extent extent,
                                                      char* text, size_t text_size) {
  (void)section, (void)metric, (void)function, (void)extent;
  if (text && text_size > 0) *text = 0;
  return CASEPROF_FAILED;
}

static inline caseprof_status caseprof_folder(const char* section, char* path, size_t path_size) {
  (void)section, (void)path, (void)path_size;
  return CASEPROF_FAILED;
}

static inline const char* caseprof_last_error(void) {
  return "caseprof: nothing was profiled: this code was compiled with CASEPROF_DISABLE";
}

static inline caseprof_span caseprof_span_begin(caseprof_site* site) {
  (void)site;
  return 0;
}

static inline void caseprof_span_end(caseprof_span span) { (void)span; }

static inline void caseprof_mark(caseprof_site* site) { (void)site; }

/* The name is mentioned, so that a constant which only holds it does not become unused. */
#define CASEPROF_SPAN_BEGIN(name) ((void)sizeof(name), UINT64_C(0))
#define CASEPROF_MARK(name) ((void)sizeof(name))
