#include "unwind/process_text.hpp"

#include "unwind/step.hpp"

namespace caseprof::unwind {

constexpr std::uint64_t largest_function_read = 256 << 10;

ProcessText::Function ProcessText::function_around(std::uint64_t address) const {
  const CodeRange* range = find_range(modules_, address);
  if (range == nullptr || range->table == nullptr) return {};
  const std::uint64_t start = range->table->function_start(address - range->bias);
  const std::uint64_t size = range->table->function_end(address - range->bias) - start;
  if (size > largest_function_read) return {};
  Function function{start + range->bias, std::vector<std::byte>(size)};
  if (read_(function.start, function.bytes) != size) return {};
  return function;
}

bool ProcessText::is_code(std::uint64_t address) const { return find_range(modules_, address) != nullptr; }

std::uint64_t ProcessText::word_at(std::uint64_t address) const {
  std::uint64_t word = 0;
  read_(address, std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

}  // namespace caseprof::unwind
