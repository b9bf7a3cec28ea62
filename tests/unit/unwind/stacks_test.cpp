#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <thread>

#include "support.hpp"

namespace caseprof::unwind::testing {
namespace {

std::ptrdiff_t frames_in(const OwnModules& own, const Walk& walk, const std::string& module) {
  return std::count_if(walk.frames.begin(), walk.frames.end(),
                       [&](WalkedFrame frame) { return own.names[frame.range].ends_with(module); });
}

std::uint64_t function_of(const OwnModules& own, WalkedFrame frame) {
  const CodeRange& range = own.ranges[frame.range];
  return range.table->function_start(frame.address - range.bias) + range.bias;
}

TEST(Stacks, AgreeWithTheRuntimesOwnUnwinder) {
  std::array<void*, 100> returns{};
  const int count = from_libc<int(void**, int)>("backtrace")(returns.data(), returns.size());
  const Snapshot snapshot = take_snapshot();
  const OwnModules own;
  const Walk walk = walk_of(own.ranges, snapshot);

  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_FALSE(walk.used_frame_pointers);
  ASSERT_EQ(walk.frames.size(), count + 1U);
  EXPECT_EQ(function_of(own, walk.frames[0]), reinterpret_cast<std::uint64_t>(&take_snapshot));
  for (int i = 1; i < count; ++i)
    EXPECT_EQ(walk.frames[i + 1].address + 1, reinterpret_cast<std::uint64_t>(returns[i]));
}

TEST(Stacks, DeepRecursionKeepsEveryFrame) {
  const Subject subject("optimised");
  subject.recurse(500, capture);
  const OwnModules own;
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_EQ(frames_in(own, walk, "optimised.so"), 500);
}

TEST(Stacks, FramePointersStandInForMissingTables) {
  const Subject subject("no_tables");
  subject.recurse(20, capture);
  const OwnModules own;
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_TRUE(walk.used_frame_pointers);
  EXPECT_EQ(frames_in(own, walk, "no_tables.so"), 20);
}

TEST(Stacks, FramePointersAloneNeverProveTheRoot) {
  capture();
  OwnModules own;
  for (CodeRange& range : own.ranges) range.table = nullptr;
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_GE(walk.frames.size(), 3U);
  EXPECT_NE(walk.end, WalkEnd::reached_root);
}

TEST(Stacks, ContinueThroughASignalHandler) {
  const Subject subject("optimised");
  subject.recurse(7, capture_in_signal_handler);
  const OwnModules own;
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_FALSE(walk.used_frame_pointers);
  EXPECT_EQ(frames_in(own, walk, "optimised.so"), 7);
}

TEST(Stacks, OfAThreadEndAtItsStart) {
  std::thread(capture).join();
  const OwnModules own;
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_EQ(frames_in(own, walk, "libc.so.6"), 2);  // start_thread and clone
}

TEST(Stacks, OfACoroutineEndAtItsStart) {
  std::array<char, 1 << 15> stack{};
  ucontext_t caller{};
  ucontext_t coroutine{};
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, capture, 0);
  swapcontext(&caller, &coroutine);

  const OwnModules own;
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  ASSERT_EQ(walk.frames.size(), 3U);
  EXPECT_EQ(function_of(own, walk.frames[2]), walk.frames[2].address);
}

// The dynamic loader calls this from its entry code, as it does the constructors of libraries.
const Snapshot* loader_snapshot = nullptr;
void capture_under_loader() { loader_snapshot = new Snapshot(take_snapshot()); }
[[gnu::used, gnu::section(".preinit_array")]] void (*const preinit_entry)() = capture_under_loader;

TEST(Stacks, UnderTheDynamicLoaderEndAtItsEntry) {
  const OwnModules own;
  const Walk walk = walk_of(own.ranges, *loader_snapshot);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_FALSE(walk.used_frame_pointers);
  EXPECT_TRUE(own.names[walk.frames.back().range].ends_with("ld-linux-x86-64.so.2"));
}

TEST(Stacks, AreTheSameWithoutTheLinkersIndex) {
  capture_in_signal_handler();
  OwnModules own;
  const Walk indexed = walk_of(own.ranges, captured);
  for (std::size_t i = 0; i < own.tables.size(); ++i) {
    own.sections[i].eh_frame_hdr = {};
    own.tables[i] = UnwindTable(own.sections[i]);
  }
  const Walk walk = walk_of(own.ranges, captured);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_FALSE(walk.used_frame_pointers);
  EXPECT_EQ(addresses_of(walk), addresses_of(indexed));
}

TEST(Stacks, ResumeOnceAMissingRegisterIsSupplied) {
  capture();
  const OwnModules own;
  Registers registers = captured.registers;
  registers.forget(rbp);
  RuleCache cache;
  Walk walk;
  unwind(own.ranges, registers, captured.stack(), cache, walk);
  ASSERT_EQ(walk.end, WalkEnd::unknown_register);
  EXPECT_EQ(walk.missing, rbp);

  walk.registers.set(rbp, captured.registers[rbp]);
  resume(own.ranges, captured.stack(), cache, walk);
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
  EXPECT_EQ(addresses_of(walk), addresses_of(walk_of(own.ranges, captured)));
}

TEST(Stacks, SimpleRulesAloneWalkOrdinaryFrames) {
  const Subject subject("optimised");
  subject.recurse(3, capture);
  const OwnModules own;
  const auto word_at = [](std::uint64_t address) {
    return *reinterpret_cast<const std::uint64_t*>(&captured.bytes.at(address - captured.stack().start));
  };
  RuleCache cache;
  Registers registers = captured.registers;
  const Walk walk = walk_of(own.ranges, captured);
  for (std::size_t i = 0; i < walk.frames.size(); ++i) {
    const auto rule = simple_rule(own.ranges[walk.frames[i].range], walk.frames[i].address, cache);
    ASSERT_TRUE(rule);
    ASSERT_EQ(rule->is_root, i + 1 == walk.frames.size());
    if (rule->is_root) break;
    const std::uint64_t cfa = registers[rule->cfa_register] + rule->cfa_offset;
    ASSERT_EQ(word_at(cfa - 8), walk.frames[i + 1].address + 1);
    registers.set(rsp, cfa);
    if (rule->saved_frame_pointer) registers.set(rbp, word_at(cfa + *rule->saved_frame_pointer));
  }
}

}  // namespace
}  // namespace caseprof::unwind::testing
