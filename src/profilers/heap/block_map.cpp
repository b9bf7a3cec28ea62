#include "profilers/heap/block_map.hpp"

#include <bit>
#include <utility>

namespace caseprof::profilers {

std::optional<HeapTotals::Block> BlockMap::put(std::uint64_t address, const HeapTotals::Block& block) {
  // An emptied group stays for a while, as the allocator will most likely use that memory again.
  constexpr std::size_t fewest_to_sweep = 4096;
  if (groups_.size() > 2 * groups_after_sweep_ + fewest_to_sweep) drop_empty_groups();
  Group& group = groups_[address & ~place_mask];
  std::uint8_t& number = group.numbers[place_of(address)];
  if (number != 0) return std::exchange(group.blocks[number - 1], block);
  const auto vacant = static_cast<std::size_t>(std::countr_one(group.used));
  if (vacant == group.blocks.size()) group.blocks.emplace_back();
  group.blocks[vacant] = block;
  group.used |= std::uint64_t{1} << vacant;
  number = static_cast<std::uint8_t>(vacant + 1);
  return std::nullopt;
}

std::optional<HeapTotals::Block> BlockMap::take(std::uint64_t address) {
  auto found = groups_.find(address & ~place_mask);
  if (found == groups_.end()) return std::nullopt;
  Group& group = found.value();
  const std::uint8_t number = std::exchange(group.numbers[place_of(address)], 0);
  if (number == 0) return std::nullopt;
  group.used &= ~(std::uint64_t{1} << (number - 1));
  return group.blocks[number - 1];
}

void BlockMap::drop_empty_groups() {
  for (auto entry = groups_.begin(); entry != groups_.end();) {
    entry = entry->second.used == 0 ? groups_.erase(entry) : std::next(entry);
  }
  groups_after_sweep_ = groups_.size();
}

}  // namespace caseprof::profilers
