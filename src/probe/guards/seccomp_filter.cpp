#include "probe/guards/seccomp_filter.hpp"

#include <linux/seccomp.h>

#include <cstddef>

#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

FilterVerdict verdict_of_action(std::uint32_t returned) {
  const std::uint32_t action = returned & SECCOMP_RET_ACTION_FULL;
  if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG) return FilterVerdict::allows;
  // An error of zero fakes success.
  const bool is_error = action == SECCOMP_RET_ERRNO && (returned & SECCOMP_RET_DATA) != 0;
  return is_error ? FilterVerdict::refuses : FilterVerdict::may_harm;
}

}  // namespace

FilterVerdict verdict_of(std::span<const sock_filter> filter, long number) {
  std::uint32_t value = 0;
  for (std::size_t next = 0; next < filter.size();) {
    const sock_filter step = filter[next++];
    const auto branch = [&](bool condition) { next += condition ? step.jt : step.jf; };
    switch (step.code) {
      case BPF_LD | BPF_W | BPF_ABS:
        if (step.k > offsetof(seccomp_data, arch)) return FilterVerdict::may_harm;
        value = step.k == offsetof(seccomp_data, nr) ? static_cast<std::uint32_t>(number)
                                                     : arch::audit_architecture;
        break;
      case BPF_ALU | BPF_AND:
        value &= step.k;
        break;
      case BPF_JMP | BPF_JA:
        next += step.k;
        break;
      case BPF_JMP | BPF_JEQ:
        branch(value == step.k);
        break;
      case BPF_JMP | BPF_JGT:
        branch(value > step.k);
        break;
      case BPF_JMP | BPF_JGE:
        branch(value >= step.k);
        break;
      case BPF_JMP | BPF_JSET:
        branch((value & step.k) != 0);
        break;
      case BPF_RET:
        return verdict_of_action(step.k);
      default:
        return FilterVerdict::may_harm;
    }
  }
  return FilterVerdict::may_harm;
}

}  // namespace caseprof::probe
