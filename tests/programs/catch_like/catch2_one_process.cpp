#include "catch2.hpp"
#include "one_process.hpp"

#ifdef WITH_CATCH2_3
#include <catch2/generators/catch_generators_adapters.hpp>
#endif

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

TEST_CASE("namesake fails") {
  SECTION("namesake follows") { REQUIRE(false); }
}
TEST_CASE("namesake follows") { SUCCEED(); }

static bool is_soiled = false;
TEST_CASE("state is soiled") { is_soiled = true; }
TEST_CASE("state is wanted clean") { CHECK(!is_soiled); }
TEST_CASE("state is left") { exits(); }

TEST_CASE("endless values") {
  ::usleep(GENERATE(repeat(1'000'000, value(20'000))));
  SUCCEED();
}
TEST_CASE("endless values are over") { SUCCEED(); }

TEST_CASE("before the deaf one") { SUCCEED(); }
TEST_CASE("deaf to signals") {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  ::close(::creat("deaf", 0666));
  hangs();
}
