#include "probe/stack_extent.hpp"

#include <sys/mman.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "arch/arch.hpp"
#include "probe/system_call.hpp"
#include "wire/channel.hpp"

extern "C" [[gnu::visibility("default")]] void* __libc_stack_end;

namespace caseprof::probe {
namespace {

std::uintptr_t page_of(std::uintptr_t address) { return address & ~(arch::page_size() - 1); }

// The part of the thread's own stack that is known to be readable.
struct OwnStack {
  std::uintptr_t low;
  std::uintptr_t top;
  bool met_guard;
};
thread_local OwnStack own_stack;

bool is_on_own_stack(std::uintptr_t address) {
  OwnStack& own = own_stack;
  if (own.top == 0) {
    const bool is_first_thread = system_call(SYS_gettid) == system_call(SYS_getpid);
    const std::uintptr_t top =
        is_first_thread ? page_of(reinterpret_cast<std::uintptr_t>(__libc_stack_end)) + arch::page_size()
                        : arch::thread_descriptor();
    own.low = page_of(top - 1);
    std::atomic_signal_fence(std::memory_order_release);
    own.top = top;
  }
  if (address >= own.top) return false;
  if (address >= own.low) return true;
  // Holes are ruled out first, because reading below the first thread's stack would make it grow.
  const std::uintptr_t wanted = page_of(address);
  if (own.met_guard || system_call(SYS_msync, wanted, own.low - wanted, MS_ASYNC) != 0) return false;
  for (std::uintptr_t low = own.low; low > wanted; own.low = low) {
    low -= arch::page_size();
    if (!is_readable(low)) {
      own.met_guard = true;
      return false;
    }
  }
  return true;
}

}  // namespace

// The kernel reads the new mask before it rejects the operation.
bool is_readable(std::uintptr_t address) {
  constexpr int no_operation = -1;
  return system_call(SYS_rt_sigprocmask, no_operation, address, nullptr, sizeof(std::uint64_t)) == -EINVAL;
}

StackExtent::StackExtent(std::uintptr_t start)
    : start_(start), end_(page_of(start) + arch::page_size()), is_own_(is_on_own_stack(start)) {
  if (is_own_) end_ = own_stack.top;
}

bool StackExtent::grow_over(std::uintptr_t word_address) {
  while (!is_own_ && is_readable(end_)) {
    end_ += arch::page_size();
    if (word_address <= end_ - sizeof word_address) return true;
  }
  return false;
}

std::size_t StackExtent::size_up_to(std::size_t limit) {
  if (end_ - start_ < limit) grow_over(start_ + limit - sizeof start_);
  return std::min(limit, end_ - start_);
}

std::size_t StackExtent::copy_to(std::byte* destination, std::size_t size) const {
  if (is_own_) {
    std::memcpy(destination, reinterpret_cast<const void*>(start_), size);
    return size;
  }
  // What lies above a fiber's stack may be unmapped by another thread at any moment.
  const iovec to{destination, size};
  const iovec from{reinterpret_cast<void*>(start_), size};
  return std::max(0L, system_call(SYS_process_vm_readv, system_call(SYS_gettid), &to, 1, &from, 1, 0));
}

}  // namespace caseprof::probe
