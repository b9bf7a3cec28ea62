#pragma once

namespace caseprof::probe::python {

// Python's small objects come from its own pools, and so pass by malloc. Only with the GIL, or before Python
// has started.
void hook_allocators();

}  // namespace caseprof::probe::python
