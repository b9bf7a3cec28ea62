// The unwinder for aarch64, on stacks and code that are written out here.

#include <dwarf.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "unwind/hidden_registers.hpp"

namespace caseprof::unwind {
namespace {

using Addresses = std::vector<std::uint64_t>;
using Program = std::vector<std::uint8_t>;

// Functions of 0x100 bytes, in a module of which the last has no unwind information.
constexpr std::uint64_t root = 0x1000, outer = 0x1100, inner = 0x1200, leaf = 0x1300, plt = 0x1400,
                        bare = 0x1500;
constexpr std::uint64_t vdso = 0x9000, slot_of_leaf = 0x2008, top = 0x7000'0000;
constexpr std::uint64_t signature = 0x002a'0000'0000'0000;

template <typename Word>
void append(std::vector<std::byte>& bytes, std::initializer_list<Word> words) {
  const auto more = std::as_bytes(std::span(words));
  bytes.insert(bytes.end(), more.begin(), more.end());
}

SectionBytes eh_frame() {
  // paciasp; stp x29, x30, [sp, #-48]!
  const Program framed{DW_CFA_advance_loc | 1,
                       DW_CFA_AARCH64_negate_ra_state,
                       DW_CFA_advance_loc | 1,
                       DW_CFA_def_cfa_offset,
                       48,
                       DW_CFA_offset | 29,
                       6,
                       DW_CFA_offset | 30,
                       5};
  std::vector<std::byte> bytes;
  append<std::uint32_t>(bytes, {17, 0});
  append<std::uint8_t>(bytes, {1, 'z', 'R', 'B', 0, 4, 0x78, 30, 1, DW_EH_PE_udata4, DW_CFA_def_cfa, 31, 0});
  const std::map<std::uint64_t, Program> functions{
      {root, {DW_CFA_undefined, 30}}, {outer, framed}, {inner, framed}, {leaf, {}}};
  for (const auto& [start, program] : functions) {
    append<std::uint32_t>(
        bytes, {static_cast<std::uint32_t>(13 + program.size()), static_cast<std::uint32_t>(bytes.size() + 4),
                static_cast<std::uint32_t>(start), 0x100});
    bytes.push_back({});
    for (const std::uint8_t byte : program) bytes.push_back(std::byte{byte});
  }
  return {0x3000, bytes};
}

std::vector<std::byte> plt_code() {
  std::vector<std::byte> bytes;
  constexpr std::uint32_t nop = 0xd503'201f;
  append<std::uint32_t>(bytes, {0xa9bf'7bf0, nop, nop, nop, nop, nop, nop, nop});
  // adrp x16, the next page; ldr x17, [x16, #8]; add x16, x16, #8; br x17
  append<std::uint32_t>(bytes, {0xb000'0010, 0xf940'0611, 0x9100'2210, 0xd61f'0220});
  return bytes;
}

constexpr std::uint32_t call(std::uint64_t from, std::uint64_t to) {
  return 0x9400'0000 | ((to - from) / 4 & 0x3ff'ffff);
}

class Aarch64 : public testing::Test {
 protected:
  // `root` has called `outer`, which has called `inner`, whose frame begins at this word.
  void put_frames(std::size_t first) {
    const std::uint64_t start = top + 8 * first;
    stack_[first] = start + 48;
    stack_[first + 1] = (outer + 0x24) | signature;
    stack_[first + 7] = (root + 0x14) | signature;
  }

  Walk walk_from(const std::map<Register, std::uint64_t>& known) {
    Registers registers;
    for (const auto& [name, value] : known) registers.set(name, value);
    const StackCopy copy{top, std::as_bytes(std::span(stack_))};
    Walk walk;
    unwind(modules_, registers, copy, cache_, walk);
    recover_hidden_registers(
        modules_, copy,
        [this](std::uint64_t address, std::span<std::byte> bytes) {
          std::memcpy(bytes.data(), memory_.data() + address, bytes.size());
          return bytes.size();
        },
        cache_, walk);
    return walk;
  }

  Addresses whole_stack(const std::map<Register, std::uint64_t>& known) {
    const Walk walk = walk_from(known);
    EXPECT_EQ(walk.end, WalkEnd::reached_root);
    Addresses addresses;
    for (const WalkedFrame& frame : walk.frames) addresses.push_back(frame.address);
    return addresses;
  }

  template <typename Word>
  void put(std::uint64_t address, Word word) {
    std::memcpy(memory_.data() + address, &word, sizeof word);
  }

  UnwindTable table_{{.eh_frame = eh_frame(), .stubs = {{plt, plt_code()}}}};
  std::vector<CodeRange> modules_{{root, bare + 0x100, 0, &table_}, {vdso, vdso + 0x1000}};
  std::vector<std::uint64_t> stack_ = std::vector<std::uint64_t>(128);
  std::vector<std::byte> memory_ = std::vector<std::byte>(0x3000);
  RuleCache cache_;
};

using arch::pc, arch::sp, arch::x29, arch::x30;

TEST_F(Aarch64, ALeafReturnsThroughTheLinkRegister) {
  put_frames(0);
  EXPECT_EQ(whole_stack({{pc, leaf + 8}, {sp, top}, {x30, inner + 0x34}}),
            (Addresses{leaf + 8, inner + 0x33, outer + 0x23, root + 0x13}));
}

TEST_F(Aarch64, ASignedLinkRegisterInAPrologue) {
  put_frames(0);
  EXPECT_EQ(whole_stack({{pc, inner + 4}, {sp, top + 48}, {x30, (outer + 0x24) | signature}}),
            (Addresses{inner + 4, outer + 0x23, root + 0x13}));
}

TEST_F(Aarch64, APltEntryPushesNothingAndItsHeaderTwoWords) {
  put_frames(2);
  EXPECT_EQ(whole_stack({{pc, plt + 36}, {sp, top + 16}, {x30, inner + 0x34}}).size(), 4U);
  EXPECT_EQ(whole_stack({{pc, plt + 4}, {sp, top}, {x30, inner + 0x34}}).size(), 4U);
}

TEST_F(Aarch64, ASignalFrameHoldsTheInterruptedLeaf) {
  put_frames(90);
  constexpr std::size_t first_register = 6 + 39;
  stack_[1] = (vdso + 0x800) | signature;
  stack_[first_register + x30] = inner + 0x34;
  stack_[first_register + sp] = top + 8 * 90;
  stack_[first_register + pc] = leaf;
  stack_[6 + 74] = 0x0000'0210'4650'8001;
  EXPECT_EQ(whole_stack({{pc, outer + 0x40}, {sp, top}}),
            (Addresses{outer + 0x40, vdso + 0x800, leaf, inner + 0x33, outer + 0x23, root + 0x13}));
}

TEST_F(Aarch64, FrameRecordsStandInForUnwindInformation) {
  put_frames(10);
  stack_[2] = top + 80;
  stack_[3] = inner + 0x34;
  EXPECT_EQ(whole_stack({{pc, bare + 0x20}, {sp, top}, {x29, top + 16}, {x30, bare + 0x10}}),
            (Addresses{bare + 0x20, inner + 0x33, outer + 0x23, root + 0x13}));
  EXPECT_EQ(whole_stack({{pc, vdso}, {sp, top + 64}, {x29, top + 80}, {x30, inner + 0x34}}),
            (Addresses{vdso, inner + 0x33, outer + 0x23, root + 0x13}));
}

TEST_F(Aarch64, ABlockedLeafGetsItsCallerOnlyFromCallsThatLeadThere) {
  put_frames(0);
  put(outer + 0x20, call(outer + 0x20, inner));
  put(inner + 0x30, call(inner + 0x30, plt + 32));
  std::ranges::copy(plt_code(), memory_.begin() + plt);
  EXPECT_EQ(walk_from({{pc, leaf + 8}, {sp, top}}).end, WalkEnd::unknown_register);
  put(slot_of_leaf, leaf);
  EXPECT_EQ(whole_stack({{pc, leaf + 8}, {sp, top}}),
            (Addresses{leaf + 8, inner + 0x33, outer + 0x23, root + 0x13}));
}

}  // namespace
}  // namespace caseprof::unwind
