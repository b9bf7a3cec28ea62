#pragma once

#include <sys/resource.h>

namespace caseprof::os {

// Lifts this process's soft limit on descriptors. The programs that it starts must get the original one.
void raise_descriptor_limit();
const rlimit& original_descriptor_limit();

}  // namespace caseprof::os
