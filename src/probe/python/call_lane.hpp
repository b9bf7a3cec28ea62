#pragma once

#include "probe/python/api.hpp"

// Counts the calling thread's Python calls, in a tree beside that of its native ones. Only with the GIL.
namespace caseprof::probe::python {

// Each is told once the frame is the thread's current one, and while it still is.
void enter_function(const Object* code);
void leave_function(const Object* code);
// Other callables are passed over.
void enter_builtin(const Object* callable);
void leave_builtin(const Object* callable);

// After events were missed, each thread takes its path from its frames again.
void forget_call_paths();

}  // namespace caseprof::probe::python
