// Stands in for a statically linked Google Benchmark, which Debian does not ship: the four marks under their
// real names, and a report of the same shape. With EXECUTE_ITSELF set it starts again as 1.9.3 and later do.

#include <sys/personality.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "require.h"
#include "spin.h"

namespace benchmark {

struct State {
  FRAME void StartKeepRunning();
  FRAME void FinishKeepRunning();
  FRAME void PauseTiming();
  FRAME void ResumeTiming();
};

void State::StartKeepRunning() { ResumeTiming(); }
void State::FinishKeepRunning() { PauseTiming(); }
void State::PauseTiming() { asm volatile("nop"); }
void State::ResumeTiming() { asm volatile("nop; nop"); }

FRAME void MaybeReenterWithoutASLR(int /*count*/, char** arguments) {
  const int persona = personality(0xffffffff);
  if (std::getenv("EXECUTE_ITSELF") == nullptr || (persona & ADDR_NO_RANDOMIZE) != 0) return;
  if (personality(persona | ADDR_NO_RANDOMIZE) >= 0) execv(arguments[0], arguments);
}

}  // namespace benchmark

extern "C" {
FRAME void while_paused() { SPIN_MS(16); }
FRAME void large_part() { SPIN_MS(4); }
}

int main(int argc, char** argv) {
  benchmark::MaybeReenterWithoutASLR(argc, argv);
  const char* report_path = nullptr;
  for (int index = 1; index < argc; ++index) {
    if (std::strncmp(argv[index], "--benchmark_out=", 16) == 0) report_path = argv[index] + 16;
    if (std::strncmp(argv[index], "--benchmark_list_tests", 22) == 0) {
      const bool selects_nothing = std::strstr(argv[argc - 1], "--benchmark_filter=") != nullptr;
      std::fputs(selects_nothing ? "Failed to match any benchmarks\n" : "paused\n",
                 selects_nothing ? stderr : stdout);
      return 0;
    }
  }
  benchmark::State state;
  state.StartKeepRunning();
  for (int turn = 0; turn < 25; ++turn) {
    state.PauseTiming();
    while_paused();
    state.ResumeTiming();
    large_part();
  }
  state.FinishKeepRunning();
  FILE* report = std::fopen(report_path, "w");
  REQUIRE(report != nullptr);
  std::fputs(
      R"({"benchmarks": [{"name": "paused", "run_name": "paused", "run_type": "iteration", "family_index": 0,
    "per_family_instance_index": 0, "threads": 1, "iterations": 25, "real_time": 4, "cpu_time": 4, "time_unit": "ms"}]})",
      report);
  return std::fclose(report);
}
