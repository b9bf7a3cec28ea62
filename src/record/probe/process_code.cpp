#include "record/probe/process_code.hpp"

#include "os/clock.hpp"

namespace caseprof::record {

void ProcessCode::refresh() {
  process_.channel().stacks.knows_code.store(1);
  AddressSpace current;
  current.read_from_proc(process_.pid(), recording_.tree());
  if (current.ranges().empty() || process_.has_gone()) return;
  space_ = std::move(current);
  ++version_;
}

const unwind::Walk* ProcessCode::unwind(Payload copy) {
  static_assert(wire::Registers::count == unwind::register_count);
  const auto header = copy.take<wire::StackCopy>();
  if (!header || header->size > copy.rest().size()) return nullptr;
  unwind::Registers registers;
  for (std::uint8_t name = 0; name < unwind::register_count; ++name) {
    if ((header->registers.known >> name & 1) != 0)
      registers.set(static_cast<unwind::Register>(name), header->registers.values[name]);
  }
  const unwind::StackCopy stack{header->start, copy.rest().first(header->size)};
  unwind::unwind(space_.ranges(), registers, stack, recording_.rules(), walk_);

  if (const std::int64_t start_ns = os::now_ns();
      walk_.end == unwind::WalkEnd::no_unwind_info && start_ns >= next_retry_ns_) {
    refresh();
    const std::size_t frames_before = walk_.frames.size();
    unwind::unwind(space_.ranges(), registers, stack, recording_.rules(), walk_);
    // Code that cannot be unwound at all must not keep the recorder reading /proc.
    constexpr int rest_per_effort = 20;
    if (walk_.frames.size() <= frames_before)
      next_retry_ns_ = start_ns + rest_per_effort * (os::now_ns() - start_ns);
  }
  return &walk_;
}

}  // namespace caseprof::record
