// Preloaded into a benchmark, this holds it between loading and `main` while the recorder sets breakpoints.
// It is apart from the probe because the probe's hooks, however cheap, would be part of what is measured.

#include "wire/gate.hpp"

#include <cstring>

#include "arch/arch.hpp"
#include "probe/guards/exec_hooks.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/local_socket.hpp"
#include "probe/variables.hpp"

namespace caseprof::probe {
namespace {

// In place, since libc's functions may allocate, and the program may have replaced them.
void remove_variable(const char* value) {
  char** entry = environ;
  while (*entry != nullptr && std::strchr(*entry, '=') + 1 != value) ++entry;
  for (; *entry != nullptr; ++entry) entry[0] = entry[1];
}

// So that a benchmark of starting programs does not measure this library's loading.
void leave_environment(const char* gate_address) {
  remove_variable(gate_address);
  leave_own_preload_list();
}

// A sample's copy of the stack ends at a page that was never touched, and the framework's frames hold such.
void touch_stack() {
  constexpr std::uintptr_t depth = arch::largest_page_size > 32 << 10 ? arch::largest_page_size : 32 << 10;
  constexpr int populate_read = 22;  // MADV_POPULATE_READ, which fails harmlessly before Linux 5.14
  const auto page =
      reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) / arch::page_size() * arch::page_size();
  system_call(SYS_madvise, page - depth, depth, populate_read);
}

[[gnu::constructor]] void wait_at_gate() {
  const char* address = find_variable(wire::gate_variable);
  const int socket = address != nullptr ? connect_to(address) : -1;
  if (socket < 0) return;
  touch_stack();
  auto answer = wire::GateAnswer::leave;
  while (system_call(SYS_read, socket, &answer, sizeof answer) == -EINTR) {
  }
  system_call(SYS_close, socket);
  if (answer == wire::GateAnswer::leave) leave_environment(address);
}

}  // namespace

// After its constructor the gate does nothing that it would have to give up, and the recorder sees for itself
// that a benchmark has not come.
std::string_view host::library_name() { return "libcaseprof-gate.so"; }
bool host::borrows_memory() { return false; }
void host::restrict_to(bool (* /*allows*/)(long)) {}
void host::give_up_cycle_counter() {}
void host::report_left_out(wire::Hazard /*hazard*/, std::string_view /*program*/) {}
long host::other_system_call(long number, long a, long b, long c, long d, long e, long f) {
  return next_system_call(number, a, b, c, d, e, f);
}

}  // namespace caseprof::probe
