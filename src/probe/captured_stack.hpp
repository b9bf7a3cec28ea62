#pragma once

#include <cstddef>
#include <span>

#include "probe/python/frames.hpp"
#include "probe/stack_extent.hpp"
#include "wire/channel.hpp"

// Stacks as the recorder reads them. Async-signal-safe, and errno is left alone.
namespace caseprof::probe {

// Writes a wire::StackCopy and up to `size` bytes, a number that `extent` has allowed.
void write_stack_copy(std::byte* destination, const wire::Registers& registers, const StackExtent& extent,
                      std::size_t size);

// The calling thread's stack: as site ids where the recorder's rules reach the root, else as a copy.
class CapturedStack {
 public:
  // The registers are from read_registers, in a frame that outlives this. May wait for the recorder.
  CapturedStack(wire::Channel& linked, const wire::Registers& registers);

  std::size_t size() const;
  void write(std::byte* destination);

 private:
  // Few, as a fiber may have little stack to spare. A deeper stack is walked again, straight into the event.
  static constexpr std::size_t kept_sites = 96;

  wire::StackForm walk(std::span<wire::SiteId> sites, std::size_t limit, bool may_ask);
  void write_native(std::byte* destination);
  bool can_be_read_later();
  void ask_for_rule(std::uintptr_t return_address);

  wire::Channel& channel_;
  const wire::Registers& registers_;
  StackExtent extent_;
  python::CapturedFrames python_;
  wire::StackForm form_;
  std::size_t depth_ = 0;
  std::size_t copy_size_ = 0;
  wire::SiteId sites_[kept_sites];
};

}  // namespace caseprof::probe
