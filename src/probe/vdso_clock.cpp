#include "probe/vdso_clock.hpp"

#include <elf.h>
#include <sys/auxv.h>

#include <atomic>
#include <cerrno>
#include <ctime>
#include <span>

#include "probe/loaded_symbols.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

using ReadClock = int (*)(clockid_t, timespec*);

int read_clock_by_system_call(clockid_t clock, timespec* time) {
  return static_cast<int>(system_call(SYS_clock_gettime, clock, time));
}

// Not by dlopen, which allocates. The vdso is mapped whole, with addresses equal to its file offsets.
ReadClock find_clock() {
  const int saved_errno = errno;
  const std::uintptr_t image = ::getauxval(AT_SYSINFO_EHDR);
  errno = saved_errno;
  if (image == 0) return read_clock_by_system_call;
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(image + header.e_shoff), header.e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_DYNSYM || table.sh_addr != table.sh_offset) continue;
    const auto* names = reinterpret_cast<const char*>(image + sections[table.sh_link].sh_offset);
    for (const Elf64_Sym& symbol : std::span(reinterpret_cast<const Elf64_Sym*>(image + table.sh_offset),
                                             table.sh_size / sizeof(Elf64_Sym))) {
      if (is_same_name(names + symbol.st_name, arch::vdso_clock_function))
        return reinterpret_cast<ReadClock>(image + symbol.st_value);
    }
  }
  return read_clock_by_system_call;
}

std::atomic<ReadClock> found_clock;

}  // namespace

std::int64_t kernel_time_ns(clockid_t clock) {
  ReadClock read = found_clock.load(std::memory_order_relaxed);
  if (read == nullptr) found_clock.store(read = find_clock(), std::memory_order_relaxed);
  timespec time{};
  read(clock, &time);
  const std::int64_t shift_ns = clock == CLOCK_MONOTONIC ? clock_shift_ns.load(std::memory_order_relaxed) : 0;
  return time.tv_sec * 1'000'000'000 + time.tv_nsec + shift_ns;
}

}  // namespace caseprof::probe
