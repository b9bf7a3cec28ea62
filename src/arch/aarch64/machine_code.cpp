#include <array>

#include "arch/aarch64/instructions.hpp"
#include "unwind/process_text.hpp"

namespace caseprof::unwind {

std::uint64_t ProcessText::past_stub(std::uint64_t target) const {
  std::array<char, 3 * arch::instruction_size> bytes{};
  if (!is_code(target) || !read(target, std::as_writable_bytes(std::span(bytes)))) return target;
  const arch::Instructions stub{{bytes.data(), bytes.size()}, target};
  const auto slot = stub.plt_slot(stub[0].is_landing_pad() ? 1 : 0);
  return slot ? arch::code_address(word_at(*slot)) : target;
}

}  // namespace caseprof::unwind
