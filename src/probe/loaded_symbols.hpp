#pragma once

#include <link.h>

namespace caseprof::probe {

// Not by libc, whose functions the program may have replaced.
bool is_same_name(const char* one, const char* other);

// Whether a loaded object itself defines and exports the name. Unlike dlsym, it does not wait for a dlopen on
// another thread, allocate, or touch the program's dlerror.
bool exports(const dl_phdr_info& object, const char* name);

// The path of the loaded object that holds an address, or "". dladdr would also read all its symbols.
const char* object_holding(const void* address);

// Each function or variable whose address the loader puts into a slot of the object.
void for_each_import(const dl_phdr_info& object,
                     void (*visit)(const dl_phdr_info&, const char* name, void** slot));

}  // namespace caseprof::probe
