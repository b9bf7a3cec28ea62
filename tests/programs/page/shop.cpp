// C++ names that a page shortens, work done in a library, and a wait. `shop FILE` only allocates instead, one
// block more with each run.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "spin.h"

namespace search {
namespace {

using Stock = std::array<long, 2>;

FRAME void already_listed(const Stock& /*stock*/) { SPIN_MS(40); }

}  // namespace
}  // namespace search

FRAME void churn(int /*count*/) { SPIN_MS(15); }

FRAME void churn(long count) {
  std::array<char, 512> text{};
  for (const int64_t end = thread_cpu_us() + 25'000; thread_cpu_us() < end;)
    for (long turn = 0; turn < count; ++turn) std::snprintf(text.data(), text.size(), "%.300f", 1e-300);
}

FRAME void nap() { usleep(600'000); }

FRAME void* allocate_one_more_block_than_the_run_before() { return std::malloc(64); }

int main(int argc, char** argv) {
  if (argc > 1) {
    std::FILE* tally = std::fopen(argv[1], "a");
    std::fputc('|', tally);
    for (long count = std::ftell(tally); count > 0; --count)
      std::free(allocate_one_more_block_than_the_run_before());
    return std::fclose(tally);
  }
  search::already_listed({});
  churn(1);
  churn(100L);
  nap();
}
