// Preloaded into a benchmark, this holds it between loading and `main` while the recorder sets breakpoints.
// It is apart from the probe because the probe's hooks, however cheap, would be part of what is measured.

#include "wire/gate.hpp"

#include "arch/arch.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/passing_host.hpp"
#include "probe/local_socket.hpp"
#include "probe/variables.hpp"

namespace caseprof::probe {
namespace {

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
  // So that a benchmark of starting programs does not measure this library's loading.
  if (answer == wire::GateAnswer::leave) leave_environment(address);
}

}  // namespace

std::string_view host::library_name() { return "libcaseprof-gate.so"; }

}  // namespace caseprof::probe
