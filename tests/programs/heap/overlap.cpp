// Sections that overlap, exact and sampled, and one whose runs are merged.

#include <caseprof/caseprof.hpp>

#include "blocks.h"

extern "C" {
FRAME void* while_sampled() { return used(malloc(100)); }
FRAME void* while_both() { return used(malloc(200)); }
FRAME void many() { CHURN(5000, 8); }
FRAME void low() { CHURN(1, 300); }
FRAME void high() { CHURN(1, 400); }
}

// NOLINTNEXTLINE(bugprone-exception-escape): an error should end the test
int main() {
  constexpr auto heap = caseprof::Profiler::heap;
  {
    const caseprof::Section outer("sampled", {.profilers = heap, .heap_exact = false});
    void* earlier = while_sampled();
    void* later = caseprof::profile_section("exact",
                                            [earlier] {
                                              many();
                                              free(earlier);
                                              return while_both();
                                            },
                                            {.profilers = heap, .heap_exact = true});
    free(later);
  }
  for (void (*body)() : {low, high, low})
    caseprof::profile_section("merged", body, {.profilers = heap, .rerun = caseprof::Rerun::merge});
}
