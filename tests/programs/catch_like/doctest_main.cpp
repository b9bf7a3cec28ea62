#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "../frameworks/scripted.hpp"

int main(int argc, char** argv) {
  std::fputs("<TestCase name=\"fake\"/> no line break", stdout);
  doctest::Context context(has_quirk("deaf") ? 1 : argc, argv);
  if (has_quirk("deaf")) context.addFilter("test-suite", "plain");
  if (has_quirk("own_filter")) {
    context.setOption("first", 1);
    context.setOption("last", 2);
  }
  const int status = context.run();
  if (!context.shouldExit()) std::puts("<real work>");
  return has_quirk("late_failure") ? 3 : status;
}
