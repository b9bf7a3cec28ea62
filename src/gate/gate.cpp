// Preloaded into a benchmark, this holds it between loading and `main` while the recorder sets breakpoints.
// It is apart from the probe because the probe's hooks, however cheap, would be part of what is measured.

#include "wire/gate.hpp"

#include <cstring>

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
  char* const list = const_cast<char*>(find_variable("LD_PRELOAD"));
  char* const name = list != nullptr ? std::strstr(list, "/libcaseprof-gate.so") : nullptr;
  if (name == nullptr) return;
  char* start = name;
  while (start != list && start[-1] != ':' && start[-1] != ' ') --start;
  char* end = name + std::strcspn(name, ": ");
  if (*end != '\0') {
    ++end;
  } else if (start != list) {
    --start;
  }
  std::memmove(start, end, std::strlen(end) + 1);
  if (*list == '\0') remove_variable(list);
}

[[gnu::constructor]] void wait_at_gate() {
  const char* address = find_variable(wire::gate_variable);
  const int socket = address != nullptr ? connect_to(address) : -1;
  if (socket < 0) return;
  auto answer = wire::GateAnswer::leave;
  while (system_call(SYS_read, socket, &answer, sizeof answer) == -EINTR) {
  }
  system_call(SYS_close, socket);
  if (answer == wire::GateAnswer::leave) leave_environment(address);
}

}  // namespace
}  // namespace caseprof::probe
