#pragma once

namespace caseprof::probe {

// A library that the program opened, as Python does, stands in for none of libc's functions. This points the
// other objects' calls at the hooks for threads and, while allocations are recorded, at those for the heap.
// It is quick unless something was loaded since the last call, and does nothing if the library was there
// first. Not for several threads at once.
void hook_loaded_objects();

}  // namespace caseprof::probe
