// Makes the timed loop of a Google Benchmark function a section.
#pragma once

#include <benchmark/benchmark.h>

#include <string_view>

#include "caseprof/caseprof.hpp"

namespace caseprof {
inline namespace CASEPROF_VARIANT {

// for (auto _ : caseprof::BenchmarkLoop("sort", state)) ...
//
// It begins before the benchmark's clock starts and ends after that stops. Each calibration run overwrites
// the one before, unless `options` itself sets `rerun`.
class BenchmarkLoop {
 public:
  [[nodiscard]] BenchmarkLoop(std::string_view name, ::benchmark::State& state, Options options = {})
      : state_(state) {
    // The other threads wait for this one at both ends of the loop, so its section covers them.
    if (state.thread_index() != 0) return;
    if (!options.rerun) options.rerun = Rerun::overwrite;
    fail_benchmark_on(handle_.begin(name, options, detail::Lifetime::free));
  }
  BenchmarkLoop(const BenchmarkLoop&) = delete;
  BenchmarkLoop& operator=(const BenchmarkLoop&) = delete;
  ~BenchmarkLoop() {
    fail_benchmark_on(handle_.end(state_.error_occurred() ? Outcome::failed : Outcome::passed));
  }

  auto begin() { return state_.begin(); }
  auto end() { return state_.end(); }

 private:
  void fail_benchmark_on(caseprof_status status) {
    if (status < 0 && !state_.error_occurred()) state_.SkipWithError(caseprof_last_error());
  }

  ::benchmark::State& state_;
  detail::Handle handle_;
};

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof
