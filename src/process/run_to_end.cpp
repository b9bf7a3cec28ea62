#include "process/run_to_end.hpp"

#include <poll.h>

#include <algorithm>
#include <vector>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"

namespace caseprof::process {

std::optional<int> wait_for_any(std::initializer_list<int> descriptors,
                                std::optional<std::int64_t> deadline_ns) {
  const os::Latch& interrupt = os::interrupt_latch();
  std::vector<pollfd> waited;
  for (const int descriptor : descriptors) waited.push_back({descriptor, POLLIN});
  waited.push_back({interrupt.descriptor(), POLLIN});
  while (!deadline_ns || os::now_ns() < *deadline_ns) {
    constexpr int step_ms = 50;
    ::poll(waited.data(), waited.size(), deadline_ns ? step_ms : -1);
    if (interrupt.is_set()) throw os::Interrupted();
    const auto ready = std::ranges::find_if(waited, [](const pollfd& each) { return each.revents != 0; });
    if (ready != waited.end()) return ready->fd;
  }
  return std::nullopt;
}

os::Exit run_to_end(Keeper& keeper, const os::Command& command, const std::filesystem::path& log) {
  RunningChild child = keeper.spawn_held(command, Input::empty, os::create_file(log)).release();
  wait_for_any({child.descriptor()}, std::nullopt);
  const Ending ending = child.wait(&os::interrupt_latch());
  if (ending.cause == EndedBy::interrupt) throw os::Interrupted();
  return ending.exit;
}

}  // namespace caseprof::process
