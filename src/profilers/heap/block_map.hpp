#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>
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
      for (std::size_t at = 0; at < group.blocks.size(); ++at) {
        visit(key | std::uint64_t{static_cast<unsigned char>(group.places[at])} << place_shift,
              group.blocks[at]);
      }
    }
  }

 private:
  // Addresses that differ only in these eight bits share a group.
  static constexpr int place_shift = 3;
  static constexpr std::uint64_t place_mask = std::uint64_t{0xff} << place_shift;

  struct Group {
    std::string places;  // one byte for each block, so that a search is one memchr
    std::vector<HeapTotals::Block> blocks;
  };
  struct GroupHash {
    std::size_t operator()(std::uint64_t key) const { return key * 0x9e37'79b9'7f4a'7c15 >> 32; }
  };

  static char place_of(std::uint64_t address) { return static_cast<char>(address >> place_shift); }
  void drop_empty_groups();

  tsl::robin_map<std::uint64_t, Group, GroupHash> groups_;
  std::size_t groups_after_sweep_ = 0;
};

}  // namespace caseprof::profilers
