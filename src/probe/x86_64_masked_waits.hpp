#pragma once

#include <ucontext.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "probe/stack_extent.hpp"
#include "probe/x86_64_syscall.hpp"

namespace caseprof::probe {

// The mask that this call puts in force while it waits, or null.
inline const std::uint64_t* temporary_mask(std::uint32_t call, const greg_t* registers) {
  constexpr std::uint32_t epoll_pwait2_call = 441;
  const auto pointer_in = [registers](int name) {
    return reinterpret_cast<const std::uint64_t*>(registers[name]);
  };
  if (call == SYS_rt_sigsuspend) return pointer_in(REG_RDI);
  if (call == SYS_ppoll) return pointer_in(REG_R10);
  if (call == SYS_epoll_pwait || call == epoll_pwait2_call) return pointer_in(REG_R8);
  if (call == SYS_pselect6 && registers[REG_R9] != 0)
    return reinterpret_cast<const std::uint64_t*>(*pointer_in(REG_R9));
  return nullptr;
}

// When the program's signal ends a call such as sigsuspend just as ours is raised, ours is delivered first,
// and returning from it blocks the other again: EINTR without a handler run. Repeating the call delivers it.
inline void repeat_overtaken_wait(ucontext_t& context) {
  greg_t* const registers = context.uc_mcontext.gregs;
  // `syscall` leaves its return address in rcx.
  if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP]) return;
  // The call's number is left only in the code: b8 NN NN NN NN (mov $N, %eax), 0f 05 (syscall).
  const auto* code = reinterpret_cast<const unsigned char*>(registers[REG_RIP] - 7);
  if (!is_readable(registers[REG_RIP] - 7) || code[0] != 0xb8 || code[5] != 0x0f || code[6] != 0x05) return;
  std::uint32_t call = 0;
  std::memcpy(&call, code + 1, sizeof call);
  const std::uint64_t* mask = temporary_mask(call, registers);
  std::uint64_t pending = 0;
  if (mask == nullptr || system_call(SYS_rt_sigpending, &pending, sizeof pending) != 0) return;
  if ((pending & ~*mask & context.uc_sigmask.__val[0]) == 0) return;
  registers[REG_RAX] = call;
  registers[REG_RIP] -= 2;
}

}  // namespace caseprof::probe
