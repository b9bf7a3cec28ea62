#pragma once

#include <cstddef>
#include <cstdint>

namespace caseprof::probe {

bool is_readable(std::uintptr_t address);

// What may be read of the stack that the calling thread is on, be it its own, a fiber's or a signal stack.
// Async-signal-safe, and errno is left alone.
class StackExtent {
 public:
  // `start` is in that stack, and readable.
  explicit StackExtent(std::uintptr_t start);

  bool read_word(std::uintptr_t address, std::uintptr_t& word) {
    if (address < start_ || (address > end_ - sizeof word && !grow_over(address))) return false;
    __builtin_memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
    return true;
  }

  std::uintptr_t start() const { return start_; }
  bool is_own() const { return is_own_; }
  // How many bytes from the start a copy can have.
  std::size_t size_up_to(std::size_t limit);
  // Returns how many of them it copied.
  std::size_t copy_to(std::byte* destination, std::size_t size) const;

 private:
  bool grow_over(std::uintptr_t word_address);

  std::uintptr_t start_;
  std::uintptr_t end_;
  bool is_own_ = false;  // if not, the top is unknown and `end_` is only as far as pages have been tried
};

}  // namespace caseprof::probe
