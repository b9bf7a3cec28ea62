#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace caseprof::client {

// Never zero. A word at a time, since an inactive section has 20 ns for everything.
inline std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = text.size();
  const auto mix = [&hash](std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  std::uint64_t word = 0;
  for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    mix(word);
  }
  word = 0;
  for (const char letter : text) word = word << 8 | static_cast<unsigned char>(letter);
  mix(word);
  return hash | std::uint64_t{1} << 63;
}

// Hashes of texts, without locks or allocation. Once it is crowded it takes no more.
class NameSet {
 public:
  // Whether this call added it.
  bool insert(std::uint64_t hash) {
    for (std::size_t step = 0; step < longest_search; ++step) {
      std::uint64_t found = 0;
      if (entries_[(hash + step) % capacity].compare_exchange_strong(found, hash)) return true;
      if (found == hash) break;
    }
    return false;
  }

  bool contains(std::uint64_t hash) const {
    for (std::size_t step = 0; step < longest_search; ++step) {
      const std::uint64_t found = entries_[(hash + step) % capacity].load(std::memory_order_relaxed);
      if (found == hash || found == 0) return found == hash;
    }
    return false;
  }

 private:
  static constexpr std::size_t capacity = 1024;
  static constexpr std::size_t longest_search = 16;

  std::atomic<std::uint64_t> entries_[capacity] = {};
};

}  // namespace caseprof::client
