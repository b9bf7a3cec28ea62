#include "symbols/stub_code.hpp"

#include <array>

#include "arch/aarch64/instructions.hpp"

namespace caseprof::symbols {

std::vector<PltEntry> decode_plt(std::string_view code, std::uint64_t address) {
  const arch::Instructions all{code, address};
  std::vector<PltEntry> entries;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto slot = all.plt_slot(index);
    if (!slot) continue;
    const std::uint64_t start = all[index > 0 && all[index - 1].is_landing_pad() ? index - 1 : index].address;
    if (!entries.empty()) entries.back().end = start;
    entries.push_back({start, address + code.size(), *slot});
  }
  return entries;
}

std::vector<std::uint64_t> addresses_named_by(std::string_view code, std::uint64_t address) {
  const arch::Instructions all{code, address};
  std::vector<std::uint64_t> named;
  std::array<std::uint64_t, 32> pages{};  // that each register was last given
  for (std::size_t index = 0; index < all.size(); ++index) {
    const arch::Instruction instruction = all[index];
    if (const auto target = instruction.call_target()) named.push_back(*target);
    if (const auto offset = instruction.offset_from_base())
      named.push_back(pages[instruction.base()] + *offset);
    if (const auto place = instruction.own_relative())
      named.push_back(pages[instruction.destination()] = *place);
  }
  return named;
}

std::optional<std::uint64_t> jump_at_start(std::string_view code, std::uint64_t address) {
  const arch::Instructions all{code, address};
  return all[all[0].is_landing_pad() ? 1 : 0].jump_target();
}

}  // namespace caseprof::symbols
