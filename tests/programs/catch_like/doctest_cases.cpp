#include <doctest/doctest.h>

#include <csignal>
#include <iostream>
#include <stdexcept>

#include "../frameworks/scripted.hpp"
#include "awkward_names.hpp"

TEST_SUITE("plain") {
  TEST_CASE("first") { std::cout << "said by first\n"; }
  TEST_CASE("skipped" * doctest::skip()) { announce(9); }
  TEST_CASE("second") { CHECK(1 + 1 == 2); }
}

#define AWKWARD_CASE(name, number) \
  TEST_CASE((name)*doctest::test_suite("awkward")) { announce(number); }
AWKWARD_NAMES(AWKWARD_CASE)

TEST_CASE("twin" * doctest::test_suite("left")) { announce(0); }
TEST_CASE("twin" * doctest::test_suite("right")) { announce(1); }
TEST_CASE("Twin" * doctest::test_suite("right")) { announce(2); }

TEST_SUITE("verdict") {
  TEST_CASE("fails") {
    SUBCASE("inner part") {
      const int answer = 41;
      INFO("while counting");
      CHECK(answer == 42);
    }
  }
  TEST_CASE("throws") { throw std::runtime_error("out of cheese"); }
  TEST_CASE("crashes") { std::raise(SIGSEGV); }
  TEST_CASE("exits") { std::exit(0); }
  TEST_CASE("should fail and does" * doctest::should_fail()) { FAIL("as promised"); }
  TEST_CASE("should fail but passes" * doctest::should_fail()) {}
  TEST_CASE("may fail" * doctest::may_fail()) { FAIL("as feared"); }
}
