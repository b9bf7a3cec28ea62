#include <boost/test/unit_test.hpp>

#include "one_process.hpp"

BOOST_AUTO_TEST_SUITE(scene)
#define ONE(name) \
  BOOST_AUTO_TEST_CASE(name) { ::name(); }
ONE_PROCESS_TESTS(ONE)
BOOST_AUTO_TEST_SUITE_END()
