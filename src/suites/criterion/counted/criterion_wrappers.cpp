// Runs inside the tested program, under Valgrind. These stand in for criterion's two readings of its clock,
// since a wrapper cannot pass on a result of two words. The run that they serve reports no time.

#include <valgrind/valgrind.h>

#include <cstdint>

#include "counting/hooks/stretches.hpp"

// Rust's Instant and its Duration.
struct CriterionTime {
  std::uint64_t seconds;
  std::uint64_t nanoseconds;
};

CASEPROF_WRAPPER(CriterionTime, ZacriterionZaWallTimeZaMeasurementZa5startZa)() {
  caseprof::counting::hooks::begin_test();
  return {0, 0};
}

CASEPROF_WRAPPER(CriterionTime, ZacriterionZaWallTimeZaMeasurementZa3endZa)() {
  caseprof::counting::hooks::end_test();
  return {0, 1};
}
