#include "unwind/stub_frames.hpp"

#include "arch/aarch64/instructions.hpp"

namespace caseprof::unwind {

std::optional<int> bytes_pushed_by_stub(std::span<const SectionBytes> stubs, std::uint64_t address) {
  constexpr std::uint32_t header_push = 0xa9bf'7bf0;  // stp x16, x30, [sp, #-16]!
  constexpr std::uint32_t frame_push = 0xa9bf'7bfd;   // stp x29, x30, [sp, #-16]!
  constexpr std::size_t header_length = 8;
  for (const SectionBytes& section : stubs) {
    const arch::Instructions all{{reinterpret_cast<const char*>(section.bytes.data()), section.bytes.size()}};
    const std::size_t index = (address - section.address) / arch::instruction_size;
    if (index >= all.size()) continue;
    for (std::size_t earlier = 0; earlier < index && index < header_length; ++earlier) {
      if (all[earlier].bits == header_push) return 16;
      if (all[earlier].bits == frame_push) return std::nullopt;  // .init and .fini keep a frame record
    }
    return 0;
  }
  return std::nullopt;
}

}  // namespace caseprof::unwind
