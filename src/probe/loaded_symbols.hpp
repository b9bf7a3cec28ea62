#pragma once

#include <link.h>

namespace caseprof::probe {

// Whether a loaded object itself defines and exports the name. Unlike dlsym, it does not wait for a dlopen on
// another thread, allocate, or touch the program's dlerror.
bool exports(const dl_phdr_info& object, const char* name);

}  // namespace caseprof::probe
