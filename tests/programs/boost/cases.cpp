#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <cstdio>
#include <tuple>

#include "spin.h"

namespace utf = boost::unit_test;

extern "C" FRAME void work() { SPIN_MS(60); }

BOOST_AUTO_TEST_CASE(computes, *utf::label("slow") * utf::label("two words")) { work(); }

BOOST_AUTO_TEST_CASE(counts) {
  for (int turn = 0; turn < 10000; ++turn) asm volatile("");
}

BOOST_AUTO_TEST_SUITE(kinds)
using Types = std::tuple<int, unsigned long, std::pair<int, char>>;
BOOST_AUTO_TEST_CASE_TEMPLATE(typed, T, Types) { BOOST_TEST(sizeof(T) > 1U); }
BOOST_DATA_TEST_CASE(sampled, utf::data::make({1, 2})) { BOOST_TEST(sample == 1); }
BOOST_AUTO_TEST_SUITE(inner)
BOOST_AUTO_TEST_CASE(deep) { std::puts("said by deep"); }
BOOST_AUTO_TEST_CASE(off, *utf::disabled()) { std::puts("said by off"); }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(verdict)
BOOST_AUTO_TEST_CASE(fails) { BOOST_TEST(1 + 1 == 3, "the sum is off"); }
BOOST_AUTO_TEST_CASE(throws) { throw std::runtime_error("no input"); }
BOOST_AUTO_TEST_CASE(may_fail, *utf::expected_failures(1)) { BOOST_TEST(false); }
BOOST_AUTO_TEST_CASE(unmet, *utf::precondition([](utf::test_unit_id) { return false; })) {}
BOOST_AUTO_TEST_CASE(after_failure, *utf::depends_on("verdict/fails")) {}
BOOST_AUTO_TEST_CASE(after_disabled, *utf::depends_on("kinds/inner/off")) {}
BOOST_AUTO_TEST_CASE(after_deep, *utf::depends_on("kinds/inner/deep")) {}
BOOST_AUTO_TEST_CASE(after_suite, *utf::depends_on("kinds/inner")) {}
BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(crashes, *utf::disabled()) { std::raise(SIGSEGV); }
