#include "catch2.hpp"
#include "one_process.hpp"

TEST_CASE("computes") { computes(); }
TEST_CASE("allocates") { allocates(); }
TEST_CASE("forks") { forks(); }
TEST_CASE("crashes") { crashes(); }
TEST_CASE("hangs") { hangs(); }
TEST_CASE("exits") { exits(); }
TEST_CASE("comes_last") { comes_last(); }

TEST_CASE("in parts") {
  SECTION("after the parts") { computes(); }
  SECTION("in parts") { computes(); }
}
TEST_CASE("after the parts") { SUCCEED(); }
