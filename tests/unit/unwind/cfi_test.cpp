// Assembled unwind information, for what compilers rarely or never emit.

#include <dwarf.h>
#include <gtest/gtest.h>

#include "support.hpp"
#include "unwind/expression.hpp"

namespace caseprof::unwind::testing {
namespace {

using Code = std::vector<std::uint8_t>;

constexpr std::uint64_t stack_start = 0x7000;

// Functions of 16 bytes each from address 0x100, all entered with the CFA at rsp + 8.
class Assembled {
 public:
  Assembled& function(const Code& instructions, char augmentation = 'R') {
    const std::size_t cie = bytes_.size();
    record({0, 0, 0, 0, 1, 'z', static_cast<std::uint8_t>(augmentation), 0, 1, 0x78, rip, 1, DW_EH_PE_absptr,
            DW_CFA_def_cfa, rsp, 8, DW_CFA_offset | int{rip}, 1});
    Code fde;
    append(fde, bytes_.size() + 4 - cie, 4);
    append(fde, next_, 8);
    append(fde, 16, 8);
    fde.push_back(0);
    fde.insert(fde.end(), instructions.begin(), instructions.end());
    record(fde);
    return skip();
  }

  Assembled& skip() {
    next_ += 16;
    return *this;
  }

  UnwindTable table() const {
    const Bytes bytes = std::as_bytes(std::span(bytes_));
    return UnwindTable({.eh_frame = {0x2000, {bytes.begin(), bytes.end()}}});
  }

  Walk walk(std::uint64_t pc, const Addresses& stack, Registers registers = {}) const {
    const UnwindTable module = table();
    const CodeRange range{0x100, 0x200, 0, &module};
    registers.set(rip, pc);
    registers.set(rsp, stack_start);
    const Bytes bytes = std::as_bytes(std::span(stack));
    return walk_of({&range, 1}, {registers, {bytes.begin(), bytes.end()}});
  }

 private:
  static void append(Code& code, std::uint64_t value, int size) {
    for (int i = 0; i < size; ++i) code.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
  }
  void record(const Code& content) {
    append(bytes_, content.size(), 4);
    bytes_.insert(bytes_.end(), content.begin(), content.end());
  }

  Code bytes_;
  std::uint64_t next_ = 0x100;
};

Code outermost() { return {DW_CFA_undefined, rip}; }

Outcome value_of(const Code& code) {
  Registers registers;
  registers.set(rsp, stack_start);
  const Addresses stack{11, 0x2221};
  return evaluate(std::as_bytes(std::span(code)), registers, {stack_start, std::as_bytes(std::span(stack))});
}

TEST(Cfi, FunctionStartIsTheAddressItselfOutsideAnyEntry) {
  const UnwindTable table = Assembled().function({}).skip().function({}).table();
  EXPECT_EQ(table.function_start(0xff), 0xffU);
  EXPECT_EQ(table.function_start(0x10f), 0x100U);
  EXPECT_EQ(table.function_start(0x110), 0x110U);
  EXPECT_EQ(table.function_start(0x125), 0x120U);
}

TEST(Cfi, ACallAtTheEndOfAFunctionBelongsToIt) {
  Registers registers;
  registers.set(rbx, stack_start + 16);  // as under makecontext, by chance
  const Code frame{DW_CFA_def_cfa_offset, 16};
  const Walk walk = Assembled()
                        .function(frame)
                        .function({})
                        .function(outermost())
                        .walk(0x104, {1, 0x110, 1, 0x125}, registers);
  EXPECT_EQ(addresses_of(walk), (Addresses{0x104, 0x10f, 0x124}));
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
}

TEST(Cfi, TheFrameUnderASignalIsAtItsExactAddress) {
  const Walk walk = Assembled().function({}, 'S').function(outermost()).walk(0x104, {0x110});
  EXPECT_EQ(addresses_of(walk), (Addresses{0x104, 0x110}));
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
}

TEST(Cfi, ANullReturnAddressIsTheRootUnlessGuessed) {
  EXPECT_EQ(Assembled().function({}).walk(0x104, {0}).end, WalkEnd::reached_root);
  Registers registers;
  registers.set(rbp, stack_start + 8);
  EXPECT_EQ(Assembled().function({}).walk(0x150, {1, 0, 0, 0}, registers).end, WalkEnd::no_unwind_info);
  EXPECT_EQ(Assembled().function({}).walk(0x150, {1, 0, 0x105, 0}, registers).end, WalkEnd::no_unwind_info);
}

TEST(Cfi, AGuessDoesNotTakeAFunctionPointerForAReturnAddress) {
  const UnwindTable table = Assembled().function({}).function(outermost()).table();
  const CodeRange range{0x100, 0x200, 0, &table};
  const Addresses words{0x110, 0, 0x115};
  const Bytes bytes = std::as_bytes(std::span(words));
  Snapshot snapshot{{}, {bytes.begin(), bytes.end()}};
  snapshot.registers.set(rip, 0x150);
  snapshot.registers.set(rsp, stack_start + 8);
  snapshot.registers.set(rbp, stack_start + 16);
  EXPECT_EQ(addresses_of(walk_of({&range, 1}, snapshot)), (Addresses{0x150, 0x114}));
}

TEST(Cfi, AnOuterFrameAsksForItsRegisterAndResumes) {
  const UnwindTable table =
      Assembled().function({}).function({DW_CFA_def_cfa, rbx, 16}).function(outermost()).table();
  const CodeRange range{0x100, 0x200, 0, &table};
  const Addresses words{0x115, 1, 1, 0x125};
  const StackCopy stack{stack_start, std::as_bytes(std::span(words))};
  Registers registers;
  registers.set(rip, 0x104);
  registers.set(rsp, stack_start);
  RuleCache cache;
  Walk walk;
  unwind({&range, 1}, registers, stack, cache, walk);
  ASSERT_EQ(walk.end, WalkEnd::unknown_register);
  EXPECT_EQ(walk.missing, rbx);
  EXPECT_EQ(walk.registers[rsp], stack_start + 8);
  EXPECT_FALSE(simple_rule(range, 0x114, cache));

  walk.registers.set(rbx, stack_start + 16);
  resume({&range, 1}, stack, cache, walk);
  EXPECT_EQ(addresses_of(walk), (Addresses{0x104, 0x114, 0x124}));
  EXPECT_EQ(walk.end, WalkEnd::reached_root);
}

TEST(Cfi, FramesThatLeadToThemselvesEnd) {
  const Code stays{DW_CFA_def_cfa_offset, 0, DW_CFA_offset | int{rip}, 0};
  for (const char augmentation : {'R', 'S'}) {
    const Walk walk = Assembled().function(stays, augmentation).walk(0x104, {0x104});
    EXPECT_EQ(walk.end, WalkEnd::no_unwind_info);
    EXPECT_LE(walk.frames.size(), 3U);
  }
}

TEST(Cfi, MalformedInstructionsGiveNoRule) {
  for (const Code& code :
       {Code{DW_CFA_restore_state}, Code(1000, DW_CFA_remember_state), Code{DW_CFA_def_cfa, 99, 8},
        Code{DW_CFA_def_cfa_offset, 0x80}, Code{DW_CFA_MIPS_advance_loc8, 0}}) {
    const UnwindTable table = Assembled().function(code).table();
    RuleCache cache;
    EXPECT_FALSE(simple_rule({0x100, 0x200, 0, &table}, 0x104, cache));
  }
}

TEST(Expression, Computes) {
  EXPECT_EQ(value_of({DW_OP_breg7, 0, DW_OP_deref, DW_OP_plus_uconst, 4}).value, 15U);
  EXPECT_EQ(value_of({DW_OP_bregx, rsp, 8, DW_OP_deref_size, 1}).value, 0x21U);
  EXPECT_EQ(value_of({DW_OP_lit9, DW_OP_const1s, 0xfd, DW_OP_div, DW_OP_abs}).value, 3U);
  EXPECT_EQ(value_of({DW_OP_lit1, DW_OP_lit7, DW_OP_swap, DW_OP_minus}).value, 6U);
  EXPECT_EQ(value_of({DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2}).value, 3U);
  EXPECT_EQ(
      value_of({DW_OP_lit5, DW_OP_consts, 0x7f, DW_OP_lit0, DW_OP_lt, DW_OP_bra, 1, 0, DW_OP_lit6}).value,
      5U);
}

TEST(Expression, SaysWhyItHasNoValue) {
  EXPECT_EQ(value_of({DW_OP_breg7, 9, DW_OP_deref}).end, WalkEnd::copy_exhausted);
  EXPECT_EQ(value_of({DW_OP_breg6, 0}).missing, rbp);
  for (const Code& code : {Code{DW_OP_lit1, DW_OP_skip, 0xfd, 0xff}, Code{DW_OP_lit1, DW_OP_lit0, DW_OP_div},
                           Code{DW_OP_plus}, Code(100, DW_OP_lit1), Code{DW_OP_const4u, 1}}) {
    const Outcome outcome = value_of(code);
    EXPECT_FALSE(outcome.ok);
    EXPECT_EQ(outcome.end, WalkEnd::no_unwind_info);
  }
}

}  // namespace
}  // namespace caseprof::unwind::testing
