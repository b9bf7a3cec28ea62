// Ten functions of about the same cost, each spent in another way. A file name that ends in "+NAME+PERCENT"
// gives that function so much more to do, so that both builds have the very same layout.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")

namespace {

std::string_view file_name;

long amount(std::string_view function, long usual) {
  const std::size_t at = file_name.find("+" + std::string(function) + "+");
  if (at == file_name.npos) return usual;
  return usual * (100 + std::strtol(&file_name[at + function.size() + 2], nullptr, 10)) / 100;
}

}  // namespace

[[gnu::noipa]] void own_loop(long count) {
  unsigned long state = 1;
  for (long step = 0; step < count; ++step) KEEP(state = state * 6364136223846793005UL + 1);
}

[[gnu::noipa]] void nested_loops(long count) {
  static std::array<std::array<int, 256>, 256> grid;
  for (long column = 0; column < count; ++column) {
    for (auto& row : grid) KEEP(++row[column % 256]);
  }
}

[[gnu::noipa]] void ordered_map(long count) {
  std::map<long, long> seen;
  for (long step = 0; step < count; ++step) ++seen[step * 7919 % 4096];
  KEEP(seen.size());
}

[[gnu::noipa]] void hashed_words(long count) {
  std::unordered_map<std::string, int> words;
  for (long step = 0; step < count; ++step) ++words["a rather long word " + std::to_string(step % 2000)];
  KEEP(words.size());
}

[[gnu::noipa]] void sorting(long count) {
  std::vector<unsigned long> numbers(count);
  std::ranges::generate(numbers, std::minstd_rand());  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::ranges::sort(numbers);
  KEEP(numbers.data());
}

[[gnu::noipa]] void small_blocks(long count) {
  for (long step = 0; step < count; ++step) KEEP(std::make_unique<std::string>(40, 'x').get());
}

[[gnu::noipa]] void fresh_pages(long count) {
  constexpr std::size_t past_the_heap = std::size_t{40} << 20;
  for (long step = 0; step < count; ++step) {
    void* block = std::malloc(past_the_heap);
    std::memset(block, 1, 1 << 16);
    KEEP(block);
    std::free(block);
  }
}

[[gnu::noipa]] void system_calls(long count) {
  for (long step = 0; step < count; ++step) ::close(::open("/dev/null", O_RDONLY));
}

[[gnu::noipa]] void formatting(long count) {
  std::array<char, 64> text{};
  for (long step = 0; step < count; ++step)
    KEEP(std::snprintf(text.data(), text.size(), "%ld %g", step, 0.1));
}

[[gnu::always_inline]] inline void inlined(long count) {
  unsigned long state = 1;
  for (long step = 0; step < count; ++step) KEEP(state = state * 2862933555777941757UL + 3);
}

[[gnu::noipa]] void compute() {
  own_loop(amount("own_loop", 3'000'000));
  nested_loops(amount("nested_loops", 5'000));
  inlined(amount("inlined", 3'000'000));
  formatting(amount("formatting", 20'000));
}

[[gnu::noipa]] void collect() {
  ordered_map(amount("ordered_map", 80'000));
  hashed_words(amount("hashed_words", 50'000));
  sorting(amount("sorting", 60'000));
}

[[gnu::noipa]] void acquire() {
  small_blocks(amount("small_blocks", 130'000));
  fresh_pages(amount("fresh_pages", 60));
  system_calls(amount("system_calls", 2'500));
}

int main(int /*count*/, char** arguments) {
  file_name = arguments[0];
  compute();
  collect();
  acquire();
}
