#pragma once

#include <cstdint>
#include <string>

namespace caseprof::profile {

// What two executions make together.
enum class Adds : std::uint8_t {
  sum,
  peak,   // the higher
  never,  // a percentile, which only the data behind it can give
};

// What a sum grows with.
enum class Per : std::uint8_t {
  iteration,  // of a benchmark; for a test, its run
  run,
};

// What a comparison makes of a higher value.
enum class Growth : std::uint8_t { ignored, shown, regression };

// Which of the case's own times a metric's stacks divide. Only the main thread's add up to the elapsed time.
enum class Splits : std::uint8_t { nothing, cpu_time, elapsed_time };

enum class Counts : std::uint8_t {
  other,
  calls,  // of the innermost function
  samples,
};

// All that sums, comparisons, budgets and views know of a metric or a figure. None of them reads its name.
struct Meaning {
  std::string title;  // empty if the name will do
  Adds adds = Adds::sum;
  Per per = Per::iteration;
  Growth growth = Growth::regression;
  Splits splits = Splits::nothing;
  Counts counts = Counts::other;
  bool is_exact = false;  // the same work gives the same value, unless its profile is sampled

  bool operator==(const Meaning&) const = default;
};

// A pprof sample type: cpu/nanoseconds, alloc_space/bytes, calls/count.
struct Metric {
  std::string name;
  std::string unit;
  Meaning meaning;

  // Releases may describe one metric differently.
  bool operator==(const Metric& other) const { return name == other.name && unit == other.unit; }
};

}  // namespace caseprof::profile
