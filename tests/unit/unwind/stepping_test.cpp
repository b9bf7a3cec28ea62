// A sample can land on any instruction, so these tests stop at every one and unwind from there.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <set>

#include "support.hpp"

namespace caseprof::unwind::testing {
namespace {

struct Stop {
  std::uint64_t pc;
  Addresses open_calls;  // innermost first, as seen from the calls and returns executed so far
  Walk walk;
};

// Sets the trap flag, which raises SIGTRAP after each instruction. The stepped code must not allocate.
class Stepper {
 public:
  const OwnModules own;
  std::vector<Stop> stops;

  void run(void (*function)()) {
    active = this;
    struct sigaction action {};
    struct sigaction previous {};
    action.sa_sigaction = [](int, siginfo_t*, void* context) {
      active->on_stop(registers_of(*static_cast<ucontext_t*>(context)));
    };
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &action, &previous);
    asm volatile("pushfq; orq $0x100, (%%rsp); popfq" : : : "memory", "cc");
    function();
    asm volatile("pushfq; andq $~0x100, (%%rsp); popfq" : : : "memory", "cc");
    sigaction(SIGTRAP, &previous, nullptr);
  }

  void expect_roots() const {
    ASSERT_GT(stops.size(), 8U);
    for (const Stop& stop : stops) ASSERT_EQ(stop.walk.end, WalkEnd::reached_root) << place(stop);
  }

  void expect_exact_stacks() const {
    expect_roots();
    const Addresses outer = addresses_of(stops.front().walk);
    for (const Stop& stop : stops) {
      Addresses expected = stop.open_calls;
      expected.insert(expected.begin(), stop.pc);
      expected.insert(expected.end(), outer.begin() + 1, outer.end());
      ASSERT_EQ(addresses_of(stop.walk), expected) << place(stop);
    }
  }

  void expect_no_guesses() const {
    for (const Stop& stop : stops) ASSERT_FALSE(stop.walk.used_frame_pointers) << place(stop);
  }

  bool visited(const std::string& module) const {
    for (const Stop& stop : stops) {
      if (own.names[stop.walk.frames.at(0).range].ends_with(module)) return true;
    }
    return false;
  }

 private:
  void on_stop(const Registers& registers) {
    constexpr std::uint64_t longest_call = 8;
    const std::uint64_t pc = registers[rip];
    const std::uint64_t top = *reinterpret_cast<const std::uint64_t*>(registers[rsp]);
    if (registers[rsp] == last_[rsp] - word_size && top - last_[rip] - 1 < longest_call && top != pc) {
      open_calls_.insert(open_calls_.begin(), top - 1);
    } else if (!open_calls_.empty() && pc == open_calls_.front() + 1) {
      open_calls_.erase(open_calls_.begin());
    }
    last_ = registers;
    stops.push_back({pc, open_calls_});
    // Like the kernel's copy, this has nothing below the stack pointer.
    const std::span bytes(reinterpret_cast<const std::byte*>(registers[rsp]), stack_end_ - registers[rsp]);
    unwind(own.ranges, registers, {registers[rsp], bytes}, cache_, stops.back().walk);
  }

  std::string place(const Stop& stop) const {
    const std::uint32_t range = stop.walk.frames.at(0).range;
    return fmt::format("at {}+{:#x}", own.names[range], stop.pc - own.ranges[range].bias);
  }

  static inline Stepper* active = nullptr;
  std::uint64_t stack_end_ = end_of_own_stack();
  RuleCache cache_;
  Registers last_;
  Addresses open_calls_;
};

TEST(Stepping, ProloguesEpiloguesAndRealignedFrames) {
  for (const char* build : {"optimised", "framed"}) {
    SCOPED_TRACE(build);
    const Subject subject(build);
    for (const char* function : {"own_frames", "realigned_frames"}) {
      Stepper stepper;
      stepper.run(subject.find(function));
      stepper.expect_exact_stacks();
      stepper.expect_no_guesses();
    }
  }
}

TEST(Stepping, PltLazyBindingAndVdso) {
  for (const char* build : {"optimised", "lld", "lld_ibt"}) {
    SCOPED_TRACE(build);
    const Subject subject(build);
    Stepper stepper;
    stepper.run(subject.find("library_calls"));
    stepper.expect_exact_stacks();
    stepper.expect_no_guesses();
    EXPECT_TRUE(stepper.visited("ld-linux-x86-64.so.2"));
    EXPECT_TRUE(stepper.visited("linux-vdso.so.1"));
  }
}

TEST(Stepping, CodeWithoutTables) {
  const Subject subject("no_tables");
  Stepper stepper;
  stepper.run(subject.find("own_frames"));
  stepper.expect_exact_stacks();
}

extern "C" void _init();
extern "C" void _fini();

TEST(Stepping, InitAndFini) {
  Stepper stepper;
  stepper.run([] {
    _init();
    _fini();
  });
  stepper.expect_exact_stacks();
  stepper.expect_no_guesses();
}

TEST(Stepping, Longjmp) {
  Stepper stepper;
  stepper.run([] {
    std::jmp_buf target;
    if (setjmp(target) == 0) std::longjmp(target, 1);
  });
  stepper.expect_roots();
  stepper.expect_no_guesses();
}

// The children below inherit the trap flag and share memory, so their stops are recorded too.
TEST(Stepping, Vfork) {
  static auto* const libc_vfork = from_libc<pid_t()>("vfork");
  Stepper stepper;
  stepper.run([] {
    const pid_t child = libc_vfork();
    if (child == 0) _exit(0);
    waitpid(child, nullptr, 0);
  });
  stepper.expect_roots();
  stepper.expect_no_guesses();
}

TEST(Stepping, BothSidesOfClone) {
  Stepper stepper;
  stepper.run([] {
    std::array<char, 1 << 16> stack;
    waitpid(clone([](void*) { return 0; }, stack.end(), CLONE_VM | CLONE_VFORK | SIGCHLD, nullptr), nullptr,
            0);
  });
  stepper.expect_roots();
  stepper.expect_no_guesses();

  // The instructions after the system call are the root in the child and have callers in the parent.
  std::set<std::uint64_t> roots;
  int shared = 0;
  for (const Stop& stop : stepper.stops) {
    if (stop.walk.frames.size() == 1) {
      roots.insert(stop.pc);
    } else if (roots.contains(stop.pc)) {
      ++shared;
      EXPECT_EQ(stop.walk.frames.size(), stepper.stops.front().walk.frames.size() + 3);
    }
  }
  EXPECT_GE(shared, 2);
}

}  // namespace
}  // namespace caseprof::unwind::testing
