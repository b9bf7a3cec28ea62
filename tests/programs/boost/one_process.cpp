#include <boost/test/unit_test.hpp>

#include "one_process.hpp"

BOOST_AUTO_TEST_SUITE(scene)
#define ONE(name) \
  BOOST_AUTO_TEST_CASE(name) { ::name(); }
ONE_PROCESS_TESTS(ONE)
BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(quotes_an_error) { BOOST_TEST_MESSAGE("x.c(3): error: in \"f\": wrong"); }

BOOST_AUTO_TEST_SUITE(unlogged)
BOOST_AUTO_TEST_CASE(silences) {
  boost::unit_test::unit_test_log.set_threshold_level(boost::unit_test::log_messages);
}
BOOST_AUTO_TEST_CASE(takes_long) { ::usleep(600'000); }
BOOST_AUTO_TEST_CASE(takes_as_long) { ::usleep(600'000); }
BOOST_AUTO_TEST_CASE(never_ends) { ::hangs(); }
BOOST_AUTO_TEST_SUITE_END()
