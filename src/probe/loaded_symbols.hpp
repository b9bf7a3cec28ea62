#pragma once

#include <link.h>

namespace caseprof::probe {

// Not by libc, whose functions the program may have replaced.
bool is_same_name(const char* one, const char* other);

// Whether a loaded object itself defines and exports the name. Unlike dlsym, it does not wait for a dlopen on
// another thread, allocate, or touch the program's dlerror.
bool exports(const dl_phdr_info& object, const char* name);

}  // namespace caseprof::probe
