#include "profilers/heap/block_map.hpp"

#include <utility>

namespace caseprof::profilers {

std::optional<HeapTotals::Block> BlockMap::put(std::uint64_t address, const HeapTotals::Block& block) {
  // An emptied group stays for a while, as the allocator will most likely use that memory again.
  constexpr std::size_t fewest_to_sweep = 4096;
  if (groups_.size() > 2 * groups_after_sweep_ + fewest_to_sweep) drop_empty_groups();
  Group& group = groups_[address & ~place_mask];
  if (const std::size_t at = group.places.find(place_of(address)); at != std::string::npos) {
    return std::exchange(group.blocks[at], block);
  }
  group.places.push_back(place_of(address));
  group.blocks.push_back(block);
  return std::nullopt;
}

std::optional<HeapTotals::Block> BlockMap::take(std::uint64_t address) {
  auto found = groups_.find(address & ~place_mask);
  if (found == groups_.end()) return std::nullopt;
  Group& group = found.value();
  const std::size_t at = group.places.find(place_of(address));
  if (at == std::string::npos) return std::nullopt;
  const HeapTotals::Block block = std::exchange(group.blocks[at], group.blocks.back());
  group.places[at] = group.places.back();
  group.places.pop_back();
  group.blocks.pop_back();
  return block;
}

void BlockMap::drop_empty_groups() {
  for (auto entry = groups_.begin(); entry != groups_.end();) {
    entry = entry->second.blocks.empty() ? groups_.erase(entry) : std::next(entry);
  }
  groups_after_sweep_ = groups_.size();
}

}  // namespace caseprof::profilers
