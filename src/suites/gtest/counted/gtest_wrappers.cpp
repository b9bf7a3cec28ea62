// Runs inside the tested program, under Valgrind.

#include <valgrind/valgrind.h>

#include "counting/hooks/stretches.hpp"

// testing::internal::TestEventRepeater::OnTestStart and OnTestEnd. They are virtual, so never inlined, and
// are called around just the test that runs, with its fixture.
CASEPROF_WRAPPER(void, _ZZN7testing8internal17TestEventRepeater11OnTestStartEZa)
(void* listeners, void* test) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  CALL_FN_v_WW(original, listeners, test);
  caseprof::counting::hooks::begin_test();
}

CASEPROF_WRAPPER(void, _ZZN7testing8internal17TestEventRepeater9OnTestEndEZa)(void* listeners, void* test) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  caseprof::counting::hooks::end_test();
  CALL_FN_v_WW(original, listeners, test);
}
