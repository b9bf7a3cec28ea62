#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// What machine code, loaded at `address`, refers to. Each CPU defines these.
namespace caseprof::symbols {

struct PltEntry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t slot = 0;            // through which it jumps
  std::optional<std::size_t> index;  // in place of that, of its relocation
};
std::vector<PltEntry> decode_plt(std::string_view code, std::uint64_t address);

// The functions and slots that it may call or take the address of, among other numbers.
std::vector<std::uint64_t> addresses_named_by(std::string_view code, std::uint64_t address);

std::optional<std::uint64_t> jump_at_start(std::string_view code, std::uint64_t address);

}  // namespace caseprof::symbols
