#include <unistd.h>

#include <csignal>
#include <iostream>
#include <stdexcept>

#include "../frameworks/scripted.hpp"
#include "awkward_names.hpp"
#include "catch2.hpp"

TEST_CASE("first", "[plain]") { std::cout << "said by first\n"; }
TEST_CASE("second", "[plain][other]") { CHECK(1 + 1 == 2); }
TEST_CASE("hidden", "[.][secret]") { SUCCEED(); }

#define AWKWARD_CASE(name, number) \
  TEST_CASE(name, "[.][awkward]") { announce(number); }
AWKWARD_NAMES(AWKWARD_CASE)

TEST_CASE("twin", "[.][twins][left]") { announce(0); }
#ifdef WITH_CATCH2_3
TEST_CASE("twin", "[.][twins]") { announce(1); }
#else  // which refuses to start with a duplicate
TEST_CASE("Twin", "[.][twins]") { announce(1); }
#endif
TEST_CASE("Letter case", "[.][alike]") { announce(0); }
TEST_CASE("letter Case", "[.][alike]") {
  announce(1);
  FAIL("only this one");
}

TEST_CASE("fails", "[.][verdict]") {
  SECTION("inner part") {
    const int answer = 41;
    INFO("while counting");
    CHECK(answer == 42);
  }
}
TEST_CASE("throws", "[.][verdict]") { throw std::runtime_error("out of cheese"); }
TEST_CASE("crashes", "[.][verdict]") { std::raise(SIGSEGV); }
TEST_CASE("exits", "[.][verdict]") { std::exit(0); }
TEST_CASE("should fail and does", "[.][verdict][!shouldfail]") { FAIL(); }
TEST_CASE("should fail but passes", "[.][verdict][!shouldfail]") { SUCCEED(); }
TEST_CASE("may fail", "[.][verdict][!mayfail]") { FAIL(); }
#ifdef WITH_CATCH2_3
TEST_CASE("skips", "[.][verdict]") { SKIP("no cheese here"); }
#endif

TEST_CASE("bell\a and caf\xe9", "[.][bytes]") { announce(0); }

TEST_CASE("asserts much", "[.][many]") {
  for (int count = 0; count < 1234; ++count) SUCCEED();
}

TEST_CASE("measures", "[!benchmark]") {
  BENCHMARK("digits") { return std::to_string(123456789); };
  BENCHMARK("a sleep with a name that is too long for one row of the table") { return ::usleep(2000); };
}

TEST_CASE("sizes", "[!benchmark]") {
  for (const int size : {1, 10, 100}) {
    BENCHMARK("work") { return ::usleep(size); };
  }
}

TEST_CASE("redirects its output", "[.][streams]") {
  std::FILE* file = std::tmpfile();
  std::cout.flush();
  const int original = ::dup(STDOUT_FILENO);
  ::dup2(::fileno(file), STDOUT_FILENO);
  std::cout << "12345" << std::flush;
  ::dup2(original, STDOUT_FILENO);
  CHECK(::lseek(::fileno(file), 0, SEEK_END) == 5);
  std::fclose(file);
}

TEST_CASE("speaks and aborts", "[.][streams]") {
  std::cerr << "last words\n";
  std::abort();
}
