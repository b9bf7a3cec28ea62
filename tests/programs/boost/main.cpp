#define BOOST_TEST_MODULE shop
#ifdef IN_HEADERS
#include <boost/test/included/unit_test.hpp>
#else
#include <boost/test/unit_test.hpp>
#endif
