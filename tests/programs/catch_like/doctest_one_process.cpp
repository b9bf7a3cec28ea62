#include <doctest/doctest.h>

#include "one_process.hpp"

#define ONE(name) \
  TEST_CASE(#name) { ::name(); }
ONE_PROCESS_TESTS(ONE)
