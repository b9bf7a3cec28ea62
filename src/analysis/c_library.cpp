#include "analysis/c_library.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <algorithm>
#include <array>

namespace caseprof::analysis {
namespace {

// caseprof's own copy is the list of its public names.
bool is_exported_by_c_library(const std::string& name) {
  static void* const libraries = ::dlopen(LIBM_SO, RTLD_LAZY);  // a search goes on into libc
  return libraries != nullptr && ::dlsym(libraries, name.c_str()) != nullptr;
}

}  // namespace

bool is_c_library_name(const std::string& name) {
  constexpr std::array starts{
      "_int_",     "_IO_",    "_dl_",      "_nl_",         "_Unwind_",           "_itoa",
      "je_",       "tcache_", "sysmalloc", "unlink_chunk", "malloc_consolidate", "msort_with_tmp",
      "tcmalloc::"};
  // Cython and gfortran give such names to the program's own functions.
  const bool is_reserved = name.starts_with("__") && name.find_first_of("(:") == std::string::npos &&
                           !name.starts_with("__pyx") && name.find("_MOD_") == std::string::npos;
  return is_reserved ||
         std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); }) ||
         is_exported_by_c_library(name.substr(0, name.find_first_of(".@")));
}

bool calls_back(std::string_view name) {
  constexpr std::array parts{"sort",    "search", "lfind",  "tfind",  "twalk",   "tdestroy", "ftw",
                             "scandir", "once",   "exit",   "init",   "fini",    "context",  "dl",
                             "restore", "fork",   "cookie", "dtors",  "dealloc", "cxa_",     "sig",
                             "argp",    "start",  "clone",  "static_"};
  return std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != name.npos; });
}

bool is_kernel_entry(std::string_view name) {
  constexpr std::array starts{"entry_SYSCALL", "do_syscall_", "system_call_fastpath",
                              "asm_exc_",      "asm_sysvec_", "asm_common_",
                              "ret_from_fork", "el0t_64_",    "el0_sync"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

}  // namespace caseprof::analysis
