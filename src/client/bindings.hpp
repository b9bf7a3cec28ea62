#pragma once

#include <cstddef>

#include "caseprof/caseprof.h"

// What the library exports for caseprof's own Python packages and framework helpers.
#pragma GCC visibility push(default)
extern "C" {

// Tells the recorder of a session what this process does from now on, in words that each end with a zero.
// Returns the size of the answer, or -1 if there is none. Only for one thread.
long caseprof_internal_cut(const char* words, std::size_t size, char* answer, std::size_t answer_size);

// Passes on a piece of the report that a framework is writing, and cuts there if this is the thread that
// first called. `log` is where the program's output goes, or null for no cut. Only the process that first
// called is heard.
void caseprof_internal_report(const char* text, std::size_t size, const char* log, bool waits);

// As caseprof_read, for a function that the caller knows to exist.
caseprof_status caseprof_internal_read_defined(const char* section, const char* metric, const char* function,
                                               caseprof_extent extent, int64_t* value);
}
#pragma GCC visibility pop
