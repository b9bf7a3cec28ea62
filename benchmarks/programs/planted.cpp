// Two functions that look for repeats in text, as a compressor does. The number after a "+" in the program's
// file name is how many percent more work `planted` does, so that every build has the very same layout.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>

namespace {

constexpr std::size_t bytes_per_iteration = 200'000;
std::size_t extra_percent = 0;

const std::string& text() {
  static const std::string made = [] {
    std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::string letters(2 * bytes_per_iteration, ' ');
    for (char& letter : letters) letter = static_cast<char>('a' + random() % 6);
    return letters;
  }();
  return made;
}

}  // namespace

// A macro, since an inlined function would be the leaf of every stack.
#define COUNT_REPEATS(name)                                                             \
  [[gnu::noipa]] std::size_t name(const char* letters, std::size_t size) {              \
    std::uint32_t last_seen[4096] = {};                                                 \
    std::size_t repeats = 0;                                                            \
    for (std::uint32_t at = 0; at < size; ++at) {                                       \
      std::uint32_t word = 0;                                                           \
      __builtin_memcpy(&word, letters + at, sizeof word);                               \
      std::uint32_t& seen = last_seen[word * 0x1e35a7bdU >> 20];                        \
      if (letters[seen + 4] == letters[at + 4]) __asm__ volatile("" : "+r"(++repeats)); \
      seen = at;                                                                        \
    }                                                                                   \
    return repeats;                                                                     \
  }
extern "C" COUNT_REPEATS(planted) extern "C" COUNT_REPEATS(steady)

    static void share(benchmark::State& state) {
  const char* letters = text().data();
  const std::size_t planted_size = bytes_per_iteration * state.range(0) / 100;
  while (state.KeepRunning()) {
    planted(letters, planted_size * (100 + extra_percent) / 100);
    steady(letters + bytes_per_iteration, bytes_per_iteration - planted_size);
  }
}
BENCHMARK(share)->Arg(50)->Arg(95);

int main(int count, char** arguments) {
  if (const char* plus = std::strrchr(arguments[0], '+')) extra_percent = std::strtoul(plus + 1, nullptr, 10);
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
