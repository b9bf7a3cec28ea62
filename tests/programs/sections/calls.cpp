// The API as C++: results, exceptions, moves, order of calls.
#include <functional>
#include <memory>
#include <stdexcept>

#include "scenario.hpp"

using caseprof::profile_section;
using caseprof::profiled;
using caseprof::Section;

namespace {

struct Pinned {
  explicit Pinned(int number) : value(number) {}
  Pinned(Pinned&&) = delete;
  int value;
};

}  // namespace

SCENARIO(results) {
  int number = 1;
  const auto lvalue = [&]() -> int& { return number; };
  const auto rvalue = [&]() -> int&& { return static_cast<int&&>(number); };
  static_assert(std::is_same_v<decltype(profile_section("", rvalue)), int&&>);
  static_assert(std::is_same_v<decltype(profiled("", lvalue)()), int&>);
  static_assert(std::is_void_v<decltype(profiled("", inside)(1))>);
  REQUIRE(&profile_section("lvalue", lvalue, options) == &number);
  int&& moved = profile_section("rvalue", rvalue, options);
  REQUIRE(&moved == &number);
  REQUIRE(profile_section(
              "immovable", [] { return Pinned(2); }, options)
              .value == 2);
  auto give = [owned = std::make_unique<int>(3)]() mutable { return std::move(owned); };
  REQUIRE(*profile_section("move-only", std::move(give), options) == 3);

  auto add = profiled(
      "decorated",
      [sum = std::make_unique<int>(0)](auto term, int& total) mutable {
        sum = std::make_unique<int>(*sum + *term);
        return Pinned(total = *sum);
      },
      options);
  add(std::make_unique<int>(4), number);
  REQUIRE(add(std::make_unique<int>(5), number).value == 9 && number == 9);
  REQUIRE(profiled("member", &Pinned::value, options)(Pinned(6)) == 6);
}

SCENARIO(throws) {
  const auto body = [] {
    inside(20);
    throw std::range_error("the body's own");
  };
  say_thrown<std::exception>("call", [&] { profile_section("call", body, options); });
  say_thrown<std::exception>("object", [&] {
    const Section section("object", options);
    body();
  });
}

SCENARIO(moves) {
  Section first("first", options);
  Section moved = std::move(first);
  say("active", moved.is_active());
  before(20);
  moved = Section("second", options);
  inside(20);
  moved.stop(caseprof::Outcome::skipped);
  moved.stop();
  say("stopped", !moved.is_active());
  after(20);
}

SCENARIO(recursion) {
  std::function<int(int)> descend;
  const auto step = [&](int depth) { return inside(10), depth == 0 ? 0 : 1 + descend(depth - 1); };
  descend = profiled("load", step, options);
  say("result", descend(3));
}

SCENARIO(application) {
  say_thrown<caseprof::UsageError>("early_stop", caseprof::stop);
  before(20);
  caseprof::start(options);
  say("running", caseprof::is_running());
  say_thrown<caseprof::UsageError>("second_start", [&] { caseprof::start(options); });
  inside(30);
  caseprof::stop();
  say("still_running", caseprof::is_running());
  after(20);
}

SCENARIO(names) {
  const auto attempt = [&](const char* key, std::string_view name) {
    say_thrown<caseprof::Error>(key, [&] {
      profile_section(
          name, [] { inside(1); }, options);
    });
  };
  attempt("view", std::string_view("loading").substr(0, 4));
  attempt("path", "../<b>/ü");
  attempt("long", std::string(100'000, 'x'));
  attempt("zero", std::string_view("a\0b", 3));
}

SCENARIO(three_times) {
  for (const char* key : {"one", "two", "three"}) {
    say_thrown<caseprof::Error>(key, [&] {
      say("result", profile_section(
                        key, [] { return 42; }, options));
    });
  }
}
