#include <doctest/doctest.h>

#include "one_process.hpp"

#define ONE(name) \
  TEST_CASE(#name) { ::name(); }
ONE_PROCESS_TESTS(ONE)

TEST_CASE("child aborts") {
  if (::fork() == 0) std::abort();
  int status = 0;
  ::wait(&status);
  CHECK(WIFSIGNALED(status));
}
