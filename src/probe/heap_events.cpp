#include "probe/heap_events.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include "probe/captured_stack.hpp"
#include "probe/messages.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {
namespace {

constexpr int fraction_bits = 24;

// -ln(value / 2^32) in fixed point, as floating point would raise the program's inexact flag.
std::uint64_t negative_log(std::uint32_t value) {
  const int whole = std::countl_zero(value);
  std::uint64_t mantissa = std::uint64_t{value} << whole;  // from 1 to 2, with 31 bits of fraction
  std::uint64_t log2 = 0;
  for (int bit = 0; bit < fraction_bits; ++bit) {
    mantissa = mantissa * mantissa >> 31;
    const std::uint64_t carry = mantissa >> 32;
    log2 = log2 << 1 | carry;
    mantissa >>= carry;
  }
  constexpr std::uint64_t ln2 = 0xb172'17f8;  // with 32 bits of fraction
  return ((static_cast<std::uint64_t>(whole + 1) << fraction_bits) - log2) * ln2 >> 32;
}

void watch(wire::Channel& linked, const void* block) {
  reported_releases.forget(block);
  linked.heap.watched.add(reinterpret_cast<std::uintptr_t>(block));
}

}  // namespace

std::uint64_t HeapSampler::draw_countdown() {
  // SplitMix64.
  std::uint64_t bits = random_ += 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
  return negative_log(static_cast<std::uint32_t>(bits >> 32) | 1) * interval_ >> fraction_bits;
}

std::uint32_t HeapSampler::sample(std::uint32_t mode, std::size_t size) {
  if (mode != mode_) {
    *this = {};
    mode_ = mode;
    random_ = static_cast<std::uint64_t>(kernel_time_ns()) ^ static_cast<std::uint64_t>(thread_id()) << 40;
  }
  const std::uint32_t chosen_with = interval_ != 0 ? interval_ : wire::Allocation::among_first;
  bytes_seen_ += std::min<std::size_t>(size, UINT32_MAX);
  if (++chosen_ >= wire::first_exact_allocations) {
    // About as many samples again whenever the bytes seen grow by a factor of e.
    interval_ = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(bytes_seen_ / wire::first_exact_allocations,
                                  wire::Allocation::among_first + 1, wire::longest_heap_interval));
    countdown_ = draw_countdown();
    bytes_seen_ += countdown_;
  }
  return chosen_with;
}

void report_allocation(wire::Channel& linked, const void* block, std::size_t size, std::uint32_t interval,
                       const wire::Registers& registers) {
  const wire::Allocation allocation{reinterpret_cast<std::uintptr_t>(block), size, kernel_time_ns(),
                                    thread_id(), interval};
  CapturedStack stack(linked, registers);
  const Event event(linked, wire::EventKind::allocation, sizeof allocation + stack.size(), WhenFull::wait);
  if (!event) return;
  if (interval != wire::Allocation::exact) watch(linked, block);
  new (event.payload()) wire::Allocation(allocation);
  stack.write(event.payload() + sizeof allocation);
}

void report_release(wire::Channel& linked, const void* block, wire::Release::Kind kind) {
  const wire::Release release{reinterpret_cast<std::uintptr_t>(block), thread_id(), kind};
  const Event event(linked, wire::EventKind::release, sizeof release, WhenFull::wait);
  if (!event) return;
  if (kind == wire::Release::resize_failed) {
    watch(linked, block);
  } else if ((linked.heap.mode.load(std::memory_order_relaxed) & wire::HeapState::exact_bit) == 0) {
    reported_releases.add(block);
  }
  new (event.payload()) wire::Release(release);
}

}  // namespace caseprof::probe
