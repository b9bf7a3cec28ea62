#include "probe/guards/passing_host.hpp"

#include <unistd.h>

#include <cstring>

#include "probe/guards/exec_hooks.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"

namespace caseprof::probe {

// In place, since libc's functions may allocate, and the program may have replaced them.
void leave_environment(const char* value) {
  char** entry = environ;
  while (*entry != nullptr && std::strchr(*entry, '=') + 1 != value) ++entry;
  for (; *entry != nullptr; ++entry) entry[0] = entry[1];
  leave_own_preload_list();
}

// The recorder sees for itself that a program has not come.
bool host::borrows_memory() { return false; }
void host::restrict_to(bool (* /*allows*/)(long)) {}
void host::give_up_cycle_counter() {}
void host::report_left_out(wire::Hazard /*hazard*/, std::string_view /*program*/) {}
long host::other_system_call(long number, long a, long b, long c, long d, long e, long f) {
  return next_system_call(number, a, b, c, d, e, f);
}

}  // namespace caseprof::probe
