// Two functions that look up a table and sum an array of 4 MiB. The program's file name may end in "+work=N",
// for N percent more work in the case, or in "+far=N", for N of 1,024 lookups that miss the caches.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

constexpr std::size_t steps_of_each = 20'000;
constexpr std::size_t near_size = std::size_t{1} << 12;
constexpr std::size_t far_size = std::size_t{1} << 25;
constexpr std::size_t array_size = std::size_t{1} << 20;

std::size_t extra_percent = 0;
std::size_t far_lookups = 0;

std::size_t number_after(const char* name, const char* key) {
  const char* found = std::strstr(name, key);
  return found == nullptr ? 0 : std::strtoul(found + std::strlen(key), nullptr, 10);
}

}  // namespace

struct Memory {
  std::vector<std::uint32_t> array = std::vector<std::uint32_t>(array_size, 1);
  std::vector<std::uint8_t> table = std::vector<std::uint8_t>(far_size, 0);
  // Which lookups go far is data, so it changes no instruction.
  std::vector<std::uint32_t> masks = std::vector<std::uint32_t>(1024, near_size - 1);
  std::uint32_t position = 0;
  std::uint32_t key = 1;
};

// A macro, since an inlined function would be the leaf of every stack.
#define LOOK_UP(name)                                                                        \
  extern "C" [[gnu::noipa]] std::uint32_t name(Memory& memory, std::size_t steps) {          \
    std::uint32_t sum = 0;                                                                   \
    std::uint32_t key = memory.key;                                                          \
    for (std::uint32_t step = 0; step < steps; ++step) {                                     \
      key = key * 1664525 + 1013904223 + memory.table[key >> 7 & memory.masks[step % 1024]]; \
      sum += memory.array[(memory.position + 16 * step) % array_size];                       \
    }                                                                                        \
    return memory.key = key, sum;                                                            \
  }
LOOK_UP(planted)
LOOK_UP(steady)

static void lookups(benchmark::State& state) {
  static Memory memory;
  for (std::size_t index = 0; index < far_lookups; ++index) memory.masks[index * 397 % 1024] = far_size - 1;
  while (state.KeepRunning()) {
    memory.position += 16 * steps_of_each;
    planted(memory, steps_of_each * (100 + 2 * extra_percent) / 100);
    memory.position += 16 * steps_of_each;
    steady(memory, steps_of_each);
  }
}
BENCHMARK(lookups);

int main(int count, char** arguments) {
  extra_percent = number_after(arguments[0], "+work=");
  far_lookups = number_after(arguments[0], "+far=");
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
