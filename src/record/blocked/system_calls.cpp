#include "record/blocked/system_calls.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace caseprof::record {
namespace {

struct NamedSystemCall {
  std::int64_t number;
  std::string_view name;
};

constexpr NamedSystemCall system_call_names[] = {
#include "system_call_names.inc"
};

// Calls that differ only in how the C library was asked share a name.
std::string_view family_of(std::int64_t system_call) {
  switch (system_call) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return "sleep";
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
      return "read";
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
      return "write";
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
      return "poll";
    case SYS_wait4:
    case SYS_waitid:
      return "wait";
    default:
      return std::ranges::count(arch::older_polling_calls, system_call) > 0 ? "poll" : "";
  }
}

}  // namespace

std::optional<KernelEntry> parse_kernel_entry(std::string_view text) {
  // "running", "-1 SP PC" or "NUMBER ARGUMENT*6 SP PC"
  const std::string line(text);
  char* next = nullptr;
  KernelEntry entry{std::strtoll(line.c_str(), &next, 10)};
  std::vector<std::uint64_t> words;
  while (*next == ' ') words.push_back(std::strtoull(next + 1, &next, 16));
  if (words.size() < 2) return std::nullopt;
  entry.registers.set(unwind::stack_pointer, words[words.size() - 2]);
  entry.registers.set(unwind::program_counter, words.back());
  // vfork keeps its return address in one of these.
  const auto& arguments = arch::system_call_arguments;
  for (std::size_t index = 0; index < arguments.size() && index + 2 < words.size(); ++index)
    entry.registers.set(arguments[index], words[index]);
  return entry;
}

std::string wait_frame(std::int64_t system_call) {
  if (system_call < 0) return "[page fault]";
  if (const std::string_view family = family_of(system_call); !family.empty())
    return fmt::format("[{}]", family);
  for (const NamedSystemCall& known : system_call_names) {
    if (known.number == system_call) return fmt::format("[{}]", known.name);
  }
  return fmt::format("[system call {}]", system_call);
}

}  // namespace caseprof::record
