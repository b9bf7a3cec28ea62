#pragma once

#include <cstddef>
#include <map>
#include <string>

inline constexpr int container_rounds = 120;

// Makes 30,000 allocations: a node, a key and a value for each entry.
[[gnu::noinline]] inline std::size_t fill_map() {
  std::map<std::string, std::string> entries;
  for (unsigned entry = 0; entry < 10'000; ++entry) {
    std::string key(24, 'k');
    const std::string number = std::to_string(entry * 2654435761U);
    key.replace(0, number.size(), number);
    entries.emplace(std::move(key), std::string(20 + entry % 64, 'v'));
  }
  return entries.size();
}
