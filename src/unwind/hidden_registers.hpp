#pragma once

#include "unwind/process_text.hpp"
#include "unwind/unwind.hpp"

namespace caseprof::unwind {

// Finishes a walk that ended for want of the frame pointer or link register, which /proc hides of a blocked
// thread. Uninitialised locals hold the frames of earlier calls, which unwind as cleanly as the true one. So
// the walk is left as it is unless the function's code singles out one frame, and that one leads to the root.
void recover_hidden_registers(ModuleMap modules, StackCopy stack, const MemoryReader& read, RuleCache& cache,
                              Walk& walk);

}  // namespace caseprof::unwind
