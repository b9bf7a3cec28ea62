#include "unwind/stub_frames.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "unwind/registers.hpp"

namespace caseprof::unwind {
namespace {

enum class StubEffect : std::uint8_t { none, push, pop, push_link_map, leave };

struct StubInstruction {
  std::string_view opcode;
  std::size_t length;
  StubEffect effect = StubEffect::none;
};

constexpr auto stub_instructions = std::to_array<StubInstruction>({
    {"\xf3\x0f\x1e\xfa", 4},                     // endbr64
    {"\xff\x25", 6, StubEffect::leave},          // jmp *slot(%rip)
    {"\xf2\xff\x25", 7, StubEffect::leave},      // bnd jmp *slot(%rip)
    {"\xe9", 5, StubEffect::leave},              // jmp header
    {"\xf2\xe9", 6, StubEffect::leave},          // bnd jmp header
    {"\xc3", 1, StubEffect::leave},              // ret
    {"\x68", 5, StubEffect::push},               // push $index
    {"\x41\x53", 2, StubEffect::push},           // push %r11
    {"\xff\x35", 6, StubEffect::push_link_map},  // push slot(%rip)
    {"\x48\x83\xec\x08", 4, StubEffect::push},   // sub $8,%rsp
    {"\x48\x83\xc4\x08", 4, StubEffect::pop},    // add $8,%rsp
    {"\x41\xbb", 6},                             // mov $index,%r11d
    {"\x48\x8b\x05", 7},                         // mov slot(%rip),%rax
    {"\x48\xc7\xc0", 7},                         // mov $address,%rax
    {"\x48\x85\xc0", 3},                         // test %rax,%rax
    {"\x74", 2},                                 // je
    {"\xff\xd0", 2},                             // call *%rax
    {"\xe8", 5},                                 // call
    {"\x90", 1},                                 // padding, from here on
    {"\xcc", 1},
    {"\x66\x90", 2},
    {"\x0f\x1f\x40", 4},
    {"\x0f\x1f\x44", 5},
    {"\x66\x0f\x1f\x44", 6},
});

// Past its header, an entry of a PLT starts at every multiple of 16. .init and .fini fit in the header's
// size.
constexpr std::size_t plt_entry_size = 16;
constexpr std::size_t longest_plt_header = 32;

std::optional<int> decode_up_to(std::string_view code, std::size_t target) {
  std::size_t offset = target < longest_plt_header ? 0 : target - target % plt_entry_size;
  int pushed = 0;
  while (true) {
    const auto instruction = std::find_if(
        stub_instructions.begin(), stub_instructions.end(),
        [&](const StubInstruction& known) { return code.substr(offset).starts_with(known.opcode); });
    if (instruction == stub_instructions.end()) return std::nullopt;
    // The header is entered by a jump from an entry, which has pushed its index.
    if (instruction->effect == StubEffect::push_link_map) pushed = word_size;
    offset += instruction->length;
    if (offset > target) return pushed < 0 ? std::nullopt : std::optional(pushed);
    switch (instruction->effect) {
      case StubEffect::push:
      case StubEffect::push_link_map:
        pushed += word_size;
        break;
      case StubEffect::pop:
        pushed -= word_size;
        break;
      case StubEffect::leave:
        pushed = 0;
        break;
      case StubEffect::none:
        break;
    }
  }
}

}  // namespace

std::optional<int> bytes_pushed_by_stub(std::span<const SectionBytes> stubs, std::uint64_t address) {
  for (const SectionBytes& section : stubs) {
    const std::string_view code(reinterpret_cast<const char*>(section.bytes.data()), section.bytes.size());
    if (address - section.address < code.size()) return decode_up_to(code, address - section.address);
  }
  return std::nullopt;
}

}  // namespace caseprof::unwind
