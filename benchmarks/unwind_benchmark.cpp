// Times one 30-frame stack through our unwinder and through libdw's, and prints nanoseconds per walk as JSON.

#include <elfutils/libdwfl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include "own_process.hpp"

namespace {

using namespace caseprof::unwind;
using testing::Snapshot;

constexpr std::size_t stack_depth = 30;
constexpr int rounds = 30;
constexpr int walks_per_round = 200;

// A function of its own for each level, so that no two frames share a rule.
template <std::size_t level>
[[gnu::noinline]] void descend(std::size_t remaining, Snapshot& snapshot) {
  if (remaining == 0) {
    snapshot = testing::take_snapshot();
  } else if constexpr (level < stack_depth) {
    descend<level + 1>(remaining - 1, snapshot);
  }
  asm volatile("" : : "r"(remaining), "r"(&snapshot) : "memory");  // saves two registers, and is no tail call
}

class LibdwWalker {
 public:
  explicit LibdwWalker(const Snapshot& snapshot) : snapshot_(snapshot) {
    static const Dwfl_Callbacks files{.find_elf = dwfl_linux_proc_find_elf,
                                      .find_debuginfo = [](auto...) { return -1; }};
    static const Dwfl_Thread_Callbacks thread{
        .next_thread = next_thread, .memory_read = read_word, .set_initial_registers = set_registers};
    session_.reset(dwfl_begin(&files));
    if (dwfl_linux_proc_report(session_.get(), pid_) != 0 ||
        dwfl_report_end(session_.get(), nullptr, nullptr) != 0 ||
        !dwfl_attach_state(session_.get(), nullptr, pid_, &thread, this)) {
      throw std::runtime_error(fmt::format("libdw cannot read this process: {}", dwfl_errmsg(-1)));
    }
  }

  const std::vector<std::uint64_t>& walk() {
    addresses_.clear();
    dwfl_getthreads(
        session_.get(),
        [](Dwfl_Thread* thread, void* self) { return dwfl_thread_getframes(thread, add_frame, self); }, this);
    return addresses_;
  }

 private:
  static pid_t next_thread(Dwfl*, void* self, void** thread) {
    if (*thread != nullptr) return 0;
    *thread = self;
    return static_cast<LibdwWalker*>(self)->pid_;
  }

  static bool read_word(Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* self) {
    const StackCopy stack = static_cast<LibdwWalker*>(self)->snapshot_.stack();
    if (address - stack.start > stack.bytes.size() - sizeof *word) return false;
    std::memcpy(word, &stack.bytes[address - stack.start], sizeof *word);
    return true;
  }

  static bool set_registers(Dwfl_Thread* thread, void* self) {
    std::array<Dwarf_Word, register_count> values{};
    for (unsigned name = 0; name < register_count; ++name) {
      values[name] = static_cast<LibdwWalker*>(self)->snapshot_.registers[static_cast<Register>(name)];
    }
    return dwfl_thread_state_registers(thread, 0, register_count, values.data());
  }

  static int add_frame(Dwfl_Frame* frame, void* self) {
    auto& addresses = static_cast<LibdwWalker*>(self)->addresses_;
    Dwarf_Addr pc = 0;
    if (!dwfl_frame_pc(frame, &pc, nullptr)) return DWARF_CB_ABORT;
    addresses.push_back(addresses.empty() ? pc : pc - 1);
    return DWARF_CB_OK;
  }

  const Snapshot& snapshot_;
  pid_t pid_ = getpid();
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  std::vector<std::uint64_t> addresses_;
};

template <typename Function>
double nanoseconds_per_walk(Function walk) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < walks_per_round; ++i) walk();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
         walks_per_round;
}

void compare() {
  const testing::OwnModules own;
  Snapshot snapshot;
  RuleCache cache;
  Walk walk;
  const auto ours = [&] { unwind(own.ranges, snapshot.registers, snapshot.stack(), cache, walk); };
  for (std::size_t levels = 0; walk.frames.size() != stack_depth; ++levels) {
    if (levels == stack_depth) throw std::runtime_error("no stack of the wanted depth could be unwound");
    descend<0>(levels, snapshot);
    ours();
  }

  LibdwWalker libdw(snapshot);
  const auto& expected = libdw.walk();
  if (walk.end != WalkEnd::reached_root ||
      !std::equal(expected.begin(), expected.end(), walk.frames.begin(), walk.frames.end(),
                  [](std::uint64_t address, WalkedFrame frame) { return address == frame.address; })) {
    throw std::runtime_error("the two unwinders disagree, so their times cannot be compared");
  }

  // Each side's fastest round is the one least disturbed by other work.
  double caseprof_ns = std::numeric_limits<double>::max();
  double libdw_ns = caseprof_ns;
  for (int round = 0; round < rounds; ++round) {
    caseprof_ns = std::min(caseprof_ns, nanoseconds_per_walk(ours));
    libdw_ns = std::min(libdw_ns, nanoseconds_per_walk([&] { libdw.walk(); }));
  }
  fmt::print("{{\"caseprof_ns\":{:.0f},\"libdw_ns\":{:.0f}}}\n", caseprof_ns, libdw_ns);
}

}  // namespace

int main() try {
  compare();
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "unwind_benchmark: {}\n", error.what());
  return 1;
}
