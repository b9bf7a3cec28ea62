#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "profilers/heap/heap_totals.hpp"

namespace caseprof::profilers {

// One process's live blocks by address. Neighbours are kept together: one hash table of all blocks is eight
// times larger, and its cache misses were most of the recorder's work.
class BlockMap {
 public:
  // Returns the block that was there.
  std::optional<HeapTotals::Block> put(std::uint64_t address, const HeapTotals::Block& block);
  std::optional<HeapTotals::Block> take(std::uint64_t address);

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const auto& [key, group] : groups_) {
      for (std::uint64_t place = 0; place < place_count; ++place) {
        if (const std::uint8_t number = group.numbers[place])
          visit(key | place << place_shift, group.blocks[number - 1]);
      }
    }
  }

 private:
  // Addresses that differ only in their place share a group.
  static constexpr int place_shift = 4;
  static constexpr std::uint64_t place_count = 64;
  static constexpr std::uint64_t place_mask = (place_count - 1) << place_shift;

  struct Group {
    std::vector<HeapTotals::Block> blocks;
    std::uint64_t used = 0;                           // a bit for each of them
    std::array<std::uint8_t, place_count> numbers{};  // of the block at each place, from 1
  };
  struct GroupHash {
    // The table keeps the low bits, and only a product's highest spread evenly spaced keys.
    std::size_t operator()(std::uint64_t key) const {
      const std::uint64_t product = key * 0x9e37'79b9'7f4a'7c15;
      return __builtin_bswap64((product ^ product >> 32) * 0x9e37'79b9'7f4a'7c15);
    }
  };

  static std::size_t place_of(std::uint64_t address) { return (address & place_mask) >> place_shift; }
  void drop_empty_groups();

  tsl::robin_map<std::uint64_t, Group, GroupHash> groups_;
  std::size_t groups_after_sweep_ = 0;
};

}  // namespace caseprof::profilers
