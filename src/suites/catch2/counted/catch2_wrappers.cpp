// Runs inside the tested program, under Valgrind.

#include <valgrind/valgrind.h>

#include "counting/hooks/stretches.hpp"

// Catch::RunContext::runTest, which returns its totals through a hidden first argument.
CASEPROF_WRAPPER(void*, _ZZN5Catch10RunContext7runTestEZa)(void* totals, void* context, void* test) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  caseprof::counting::hooks::begin_test();
  void* result = nullptr;
  CALL_FN_W_WWW(result, original, totals, context, test);
  caseprof::counting::hooks::end_test();
  return result;
}
