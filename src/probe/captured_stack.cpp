#include "probe/captured_stack.hpp"

#include <cstring>

#include "arch/arch.hpp"
#include "probe/messages.hpp"
#include "probe/next_functions.hpp"

namespace caseprof::probe {
namespace {

using wire::FrameRule;
using wire::StackForm;
using wire::StackState;

constexpr wire::SiteId site_not_learnt = StackState::site_count;
constexpr wire::SiteId site_has_no_room = StackState::site_count + 1;

wire::SiteId find_site(const StackState& state, std::uintptr_t return_address) {
  for (wire::SiteId step = 0; step < StackState::longest_search; ++step) {
    const wire::SiteId id = StackState::place_of(return_address, step);
    const std::uint64_t found = state.sites[id].return_address.load(std::memory_order_acquire);
    if (found == return_address) return id;
    if (found == wire::Site::vacant) return site_not_learnt;
  }
  return site_has_no_room;
}

}  // namespace

void write_stack_copy(std::byte* destination, const wire::Registers& registers, const StackExtent& extent,
                      std::size_t size) {
  const wire::StackCopy header{registers, extent.start(),
                               extent.copy_to(destination + sizeof(wire::StackCopy), size)};
  std::memcpy(destination, &header, sizeof header);
}

CapturedStack::CapturedStack(wire::Channel& linked, const wire::Registers& registers)
    : channel_(linked),
      registers_(registers),
      extent_(registers.values[arch::stack_pointer]),
      python_(linked, WhenFull::wait) {
  // Another library may already be where the one that is being closed was.
  if (linked.stacks.unloads.load() != 0) Request(linked, wire::RequestKind::unloaded).ask();
  form_ = walk(sites_, wire::StackCopy::largest / sizeof(wire::SiteId), true);
  if (form_ == StackForm::copy) copy_size_ = extent_.size_up_to(wire::StackCopy::largest);
}

std::size_t CapturedStack::size() const {
  return (python_.empty() ? 0 : sizeof form_ + python_.size()) + sizeof form_ +
         (form_ == StackForm::copy ? sizeof(wire::StackCopy) + copy_size_ : depth_ * sizeof(wire::SiteId));
}

void CapturedStack::write(std::byte* destination) {
  if (python_.empty()) return write_native(destination);
  constexpr StackForm prefix = StackForm::with_python;
  std::memcpy(destination, &prefix, sizeof prefix);
  write_native(python_.write(destination + sizeof prefix));
}

void CapturedStack::write_native(std::byte* destination) {
  std::memcpy(destination, &form_, sizeof form_);
  destination += sizeof form_;
  if (form_ == StackForm::copy) return write_stack_copy(destination, registers_, extent_, copy_size_);
  const std::span sites(reinterpret_cast<wire::SiteId*>(destination), depth_);
  if (depth_ > kept_sites) {
    walk(sites, sites.size(), false);
    return;
  }
  // Volatile keeps it a loop, which for so few bytes beats the probe's memcpy.
  for (std::size_t at = 0; at < sites.size(); ++at)
    static_cast<volatile wire::SiteId&>(sites[at]) = sites_[at];
}

// Counts up to `limit` frames into depth_, and stores as many as fit.
StackForm CapturedStack::walk(std::span<wire::SiteId> sites, std::size_t limit, bool may_ask) {
  const StackState& state = channel_.stacks;
  std::uintptr_t return_address = registers_.values[arch::program_counter] + 1;
  std::uintptr_t stack_pointer = registers_.values[arch::stack_pointer];
  std::uintptr_t frame_pointer = registers_.values[arch::frame_pointer];
  std::span<wire::PythonFrame> unplaced = python_.frames();
  for (std::size_t depth = 0; depth < limit;) {
    wire::SiteId id = find_site(state, return_address);
    if (id == site_not_learnt && may_ask) [[unlikely]] {
      if (can_be_read_later()) return StackForm::copy;
      ask_for_rule(return_address);
      id = find_site(state, return_address);
    }
    if (id >= StackState::site_count) return StackForm::copy;
    if (depth < sites.size()) sites[depth] = id;
    depth_ = ++depth;

    const FrameRule rule = state.sites[id].rule.load(std::memory_order_relaxed);
    if (rule.kind == FrameRule::root) return StackForm::whole_sites;
    const std::uintptr_t above =
        (rule.kind == FrameRule::from_frame_pointer ? frame_pointer : stack_pointer) + rule.offset;
    if (rule.kind == FrameRule::too_rich || above <= stack_pointer ||
        !extent_.read_word(above + rule.saved_return_address, return_address) ||
        (rule.saved_frame_pointer != 0 &&
         !extent_.read_word(above + rule.saved_frame_pointer, frame_pointer))) {
      return StackForm::copy;
    }
    for (; !unplaced.empty() &&
           (unplaced.front().kind != wire::PythonFrame::entry || unplaced.front().code < above);
         unplaced = unplaced.subspan(1)) {
      if (unplaced.front().kind == wire::PythonFrame::entry)
        unplaced.front().position = static_cast<std::int32_t>(depth - 1);
    }
    return_address = arch::code_address(return_address);
    // Coroutine libraries end a stack with a null return address.
    if (return_address == 0) return StackForm::whole_sites;
    stack_pointer = above;
  }
  return StackForm::truncated_sites;
}

// A copy teaches the recorder the same sites as a question, and the program need not wait. But the recorder
// must know its code even if the process has gone by then.
[[gnu::noinline]] bool CapturedStack::can_be_read_later() {
  constexpr std::size_t largest_cheap_copy = std::size_t{32} << 10;
  constexpr std::uint32_t copies_per_ring = 16;
  static constinit std::atomic<std::uint32_t> copies{0};
  if (channel_.stacks.knows_code.load() == 0 || has_opened_libraries() || !python_.empty() ||
      !extent_.is_own() || extent_.size_up_to(largest_cheap_copy) == largest_cheap_copy)
    return false;
  if (++copies % copies_per_ring == 0) ring_doorbell();
  return true;
}

[[gnu::noinline]] void CapturedStack::ask_for_rule(std::uintptr_t return_address) {
  const TimedWait timed(channel_);
  Request request(channel_, wire::RequestKind::find_rule);
  request.add(wire::FindRule{return_address});
  const std::size_t size =
      extent_.size_up_to(wire::RequestSlot::capacity - sizeof(wire::FindRule) - sizeof(wire::StackCopy));
  if (std::byte* space = request.add_space(sizeof(wire::StackCopy) + size))
    write_stack_copy(space, registers_, extent_, size);
  request.ask();
}

}  // namespace caseprof::probe
