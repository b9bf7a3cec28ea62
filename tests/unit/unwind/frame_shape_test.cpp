#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "arch/x86_64/machine_code.hpp"

namespace caseprof::unwind {
namespace {

using Instructions = std::vector<std::vector<std::uint8_t>>;

std::vector<std::byte> assembled(const Instructions& instructions) {
  std::vector<std::byte> bytes;
  for (const auto& instruction : instructions) {
    for (const std::uint8_t byte : instruction) bytes.push_back(std::byte{byte});
  }
  return bytes;
}

// Of a function that sets up its frame pointer, runs `before`, calls, and runs `after`.
FrameShape shape_around_call(Instructions before, const Instructions& after = {}) {
  before.insert(before.begin(), {0x55, 0x48, 0x89, 0xe5});
  before.push_back({0xe8, 0, 0, 0, 0});
  const std::size_t return_offset = assembled(before).size();
  before.insert(before.end(), after.begin(), after.end());
  return shape_of(assembled(before), return_offset).value();
}

TEST(FrameShape, ReadsTheSizeOfTheLocals) {
  EXPECT_EQ(shape_around_call({}).local_bytes, 0U);
  EXPECT_EQ(shape_around_call({{0x53}, {0x48, 0x83, 0xec, 0x28}}).local_bytes, 0x28U);
  EXPECT_EQ(shape_around_call({{0x48, 0x81, 0xec, 0x10, 0x02, 0, 0}}).local_bytes, 0x210U);
  EXPECT_EQ(shape_around_call({{0x48, 0x83, 0xc4, 0x80}}).local_bytes, 128U);  // add $-128
}

// The offset is then a whole address, and a search that far would not end.
TEST(FrameShape, HasNoneForAnUnknownFunction) { EXPECT_FALSE(shape_of({}, 0x7fff'0000'0000)); }

TEST(FrameShape, AddsUpStackProbes) {
  const std::vector<std::uint8_t> step{0x48, 0x81, 0xec, 0, 0x10, 0, 0};
  const std::vector<std::uint8_t> rest{0x48, 0x83, 0xec, 0x20};
  const std::vector<std::uint8_t> loop_bound{0x4c, 0x8d, 0x9c, 0x24, 0, 0x70, 0xff, 0xff};
  EXPECT_EQ(shape_around_call({step, step, rest}).local_bytes, 0x2020U);
  EXPECT_EQ(shape_around_call({loop_bound, step, rest}).local_bytes, 0x9020U);
}

TEST(FrameShape, NoticesAllocaEvenAfterTheCall) {
  EXPECT_TRUE(shape_around_call({{0x48, 0x29, 0xc4}}).is_dynamic);       // sub %rax,%rsp
  EXPECT_TRUE(shape_around_call({}, {{0x4c, 0x89, 0xf4}}).is_dynamic);   // mov %r14,%rsp
  EXPECT_FALSE(shape_around_call({}, {{0x48, 0x89, 0xec}}).is_dynamic);  // mov %rbp,%rsp
}

TEST(FrameShape, TellsPushedArgumentsFromAnEpilogue) {
  const std::vector<std::uint8_t> release{0x48, 0x83, 0xc4, 0x10};
  EXPECT_EQ(shape_around_call({}, {release, {0x90}}).argument_bytes, 16U);
  EXPECT_EQ(shape_around_call({}, {release, {0x5d}}).argument_bytes, 0U);
}

TEST(FrameShape, NeedsAPrologue) {
  EXPECT_FALSE(shape_of(assembled({{0xe8, 0, 0, 0, 0}, {0x48, 0x89, 0xe5}}), 5));
  EXPECT_FALSE(shape_of({}, 5));
}

TEST(CallMatch, FollowsTheCallBeforeAReturnAddress) {
  constexpr std::uint64_t base = 0x1000;
  constexpr std::uint64_t callee = base + 0x30;
  const std::vector<std::byte> memory = assembled({
      {0x90, 0x90, 0x90},
      {0xe8, 0x28, 0, 0, 0},  // to the callee; returns to 0x08
      {0xe8, 0x20, 0, 0, 0},  // elsewhere; returns to 0x0d
      {0xff, 0x50, 0x10},     // call *0x10(%rax); returns to 0x10
      {0xe8, 0x03, 0, 0, 0},  // to the stub; returns to 0x15
      {0x90, 0x90, 0x90},
      {0xff, 0x25, 0, 0, 0, 0},        // the stub, at 0x18
      {0x30, 0x10, 0, 0, 0, 0, 0, 0},  // its slot
      std::vector<std::uint8_t>(32, 0x90),
  });
  const MemoryReader read = [&memory](std::uint64_t address, std::span<std::byte> bytes) {
    std::ranges::copy(std::span(memory).subspan(address - base, bytes.size()), bytes.begin());
    return bytes.size();
  };
  const CodeRange range{base, base + memory.size()};
  const ProcessText text(std::span(&range, 1), read);
  EXPECT_EQ(match_call(text, base + 0x08, callee), CallMatch::yes);
  EXPECT_EQ(match_call(text, base + 0x0d, callee), CallMatch::no);
  EXPECT_EQ(match_call(text, base + 0x10, callee), CallMatch::possibly);
  EXPECT_EQ(match_call(text, base + 0x15, callee), CallMatch::yes);
  EXPECT_EQ(match_call(text, base + 0x18, callee), CallMatch::no);
  EXPECT_EQ(match_call(text, 0x9000, callee), CallMatch::no);
}

}  // namespace
}  // namespace caseprof::unwind
