#include <benchmark/benchmark.h>

#include "sample_text.hpp"
#include "word_index.hpp"

namespace {

void build_index(benchmark::State& state) {
  const auto orders = search::sample_orders(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] auto iteration : state) {
    search::WordIndex index;
    for (const std::string& order : orders) benchmark::DoNotOptimize(index.add(order));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(build_index)->Arg(100)->Arg(10000);

void find_three_words(benchmark::State& state) {
  search::WordIndex index;
  for (const std::string& order : search::sample_orders(2000)) index.add(order);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(index.find("blue kettle D3"));
}
BENCHMARK(find_three_words);

}  // namespace
