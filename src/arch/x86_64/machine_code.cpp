#include "arch/x86_64/machine_code.hpp"

#include <algorithm>
#include <array>

namespace caseprof::unwind {
namespace {

// Compilers schedule other instructions between those of the prologue.
constexpr std::size_t prologue_reach = 160;
constexpr std::int64_t stack_probe_step = 4096;

// Reads as -1 outside its bytes, so that a pattern never matches there.
class Opcodes {
 public:
  Opcodes(Bytes bytes, std::size_t at) : bytes_(bytes.subspan(std::min(at, bytes.size()))) {}

  int operator[](std::size_t index) const {
    return index < bytes_.size() ? std::to_integer<int>(bytes_[index]) : -1;
  }
  bool are(std::initializer_list<int> pattern) const {
    std::size_t index = 0;
    return std::ranges::all_of(pattern, [&](int byte) { return (*this)[index++] == byte; });
  }
  template <typename Integer>
  std::int64_t operand(std::size_t index) const {
    ByteReader reader(bytes_);
    reader.seek(index);
    return reader.read<Integer>();
  }

  // By how much `sub $N,%rsp` or `add $N,%rsp` grows the stack; zero for another instruction.
  std::int64_t growth() const {
    if (!are({0x48, 0x83}) && !are({0x48, 0x81})) return 0;
    const std::int64_t amount = (*this)[1] == 0x83 ? operand<std::int8_t>(3) : operand<std::int32_t>(3);
    if ((*this)[2] == 0xec) return amount;
    return (*this)[2] == 0xc4 ? -amount : 0;
  }
  // `sub %reg,%rsp` or `mov %reg,%rsp`, but for an epilogue's `mov %rbp,%rsp`.
  bool sets_stack_pointer() const {
    return ((*this)[0] == 0x48 || (*this)[0] == 0x4c) && ((*this)[1] == 0x29 || (*this)[1] == 0x89) &&
           ((*this)[2] & 0xc7) == 0xc4 && !are({0x48, 0x89, 0xec});
  }
  bool aligns_stack_pointer() const { return are({0x48, 0x83, 0xe4}) || are({0x48, 0x81, 0xe4}); }
  // The length of `call *operand` (extension 2) or `jmp *operand` (4); zero for another instruction.
  std::size_t indirect_length(int extension) const {
    const int mode = (*this)[1] >> 6;
    const int base = (*this)[1] & 7;
    if ((*this)[0] != 0xff || mode < 0 || ((*this)[1] >> 3 & 7) != extension) return 0;
    if (mode == 3) return 2;
    const std::size_t length = base == 4 ? 3 : 2;
    if (mode == 0) return (base == 4 ? (*this)[2] & 7 : base) == 5 ? length + 4 : length;
    return length + (mode == 1 ? 1 : 4);
  }

 private:
  Bytes bytes_;
};

}  // namespace

std::optional<FrameShape> shape_of(Bytes function, std::size_t return_offset) {
  std::size_t at = 0;
  const std::size_t search_end = std::min(return_offset, function.size());
  while (at < search_end && !Opcodes(function, at).are({0x48, 0x89, 0xe5})) ++at;  // mov %rsp,%rbp
  if (at == search_end) return std::nullopt;

  FrameShape shape;
  std::size_t prologue_end = std::min(at + prologue_reach, return_offset);
  for (; at < function.size(); ++at) {
    const Opcodes code(function, at);
    if ((code[0] & 0xfa) != 0x48) continue;  // the prefixes of the instructions below
    shape.is_dynamic |= code.sets_stack_pointer();
    shape.is_realigned |= code.aligns_stack_pointer();
    const std::int64_t growth = code.growth();
    if (at >= prologue_end) {
      shape.is_dynamic |= growth > word_size;  // one word pads an odd number of pushed arguments
    } else if (code.are({0x4c, 0x8d, 0x9c, 0x24})) {
      // -fstack-clash-protection: `lea -N(%rsp),%r11` bounds a loop around one step, which is counted below.
      shape.local_bytes += -code.operand<std::int32_t>(4) - stack_probe_step;
    } else if (code.are({0x49, 0x89, 0xe3, 0x49, 0x81, 0xeb})) {
      // Likewise clang's `mov %rsp,%r11; sub $N,%r11`.
      shape.local_bytes += code.operand<std::int32_t>(6) - stack_probe_step;
    } else if (growth > 0) {
      shape.local_bytes += growth;
      if (growth != stack_probe_step) prologue_end = at;
    }
  }
  // An epilogue that follows the call releases the locals instead, and then pops.
  const Opcodes after(function, return_offset);
  const int next = after[after[1] == 0x83 ? 4 : 7];
  const bool is_epilogue = next == 0x5b || next == 0x5d || next == 0x41;
  if (after.growth() < 0 && !is_epilogue) shape.argument_bytes = -after.growth();
  return shape;
}

// A PLT entry is [endbr64] [bnd] jmp *slot(%rip).
std::uint64_t ProcessText::past_stub(std::uint64_t target) const {
  std::array<std::byte, 11> bytes{};
  if (!is_code(target) || read_(target, bytes) == 0) return target;
  std::size_t at = Opcodes(bytes, 0).are({0xf3, 0x0f, 0x1e, 0xfa}) ? 4 : 0;
  if (Opcodes(bytes, at)[0] == 0xf2) ++at;
  const Opcodes jump(bytes, at);
  return jump.are({0xff, 0x25}) ? word_at(target + at + 6 + jump.operand<std::int32_t>(2)) : target;
}

static CallMatch match_target(const ProcessText& text, std::uint64_t target, std::uint64_t callee) {
  if (target != callee) target = text.past_stub(target);
  if (target == callee) return CallMatch::yes;
  const ProcessText::Function called = text.function_around(target);
  CallMatch match = CallMatch::no;
  for (std::size_t at = 0; at < called.bytes.size(); ++at) {
    const Opcodes code(called.bytes, at);
    const std::uint64_t here = called.start + at;
    if (code[0] == 0xeb && here + 2 + code.operand<std::int8_t>(1) == callee) return CallMatch::yes;
    if (code[0] == 0xe9 && text.past_stub(here + 5 + code.operand<std::int32_t>(1)) == callee)
      return CallMatch::yes;
    if (code.indirect_length(4) != 0) match = CallMatch::possibly;
  }
  return match;
}

CallMatch match_call(const ProcessText& text, std::uint64_t return_address, std::uint64_t callee) {
  std::array<std::byte, 7> bytes{};
  if (!text.is_code(return_address - 1) || !text.read(return_address - bytes.size(), bytes)) {
    return CallMatch::no;
  }
  const auto last = [&bytes](std::size_t length) { return Opcodes(bytes, bytes.size() - length); };
  const std::uint64_t relative = return_address + last(4).operand<std::int32_t>(0);
  if (last(5)[0] == 0xe8 && text.is_code(relative)) return match_target(text, relative, callee);
  if (last(6).are({0xff, 0x15})) {
    // The slot may be a variable, changed since.
    return text.word_at(relative) == callee ? CallMatch::yes : CallMatch::possibly;
  }
  for (std::size_t length = 2; length <= bytes.size(); ++length) {
    if (last(length).indirect_length(2) == length) return CallMatch::possibly;
  }
  return CallMatch::no;
}

}  // namespace caseprof::unwind
