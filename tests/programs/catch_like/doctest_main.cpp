#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "../frameworks/scripted.hpp"
#include "benchmarks.hpp"

int main(int argc, char** argv) {
  std::fputs("<TestCase name=\"fake\"/> no line break", stdout);
  set_scripted_locale();
  doctest::Context context(has_quirk("deaf") ? 1 : argc, argv);
  if (has_quirk("deaf")) context.addFilter("test-suite", "plain");
  if (has_quirk("own_filter")) {
    context.setOption("first", 1);
    context.setOption("last", 2);
  }
  if (has_quirk("own_reporter")) context.addFilter("reporters", "junit");
  if (has_quirk("more_reporters")) context.addFilter("reporters", "console");
  if (has_quirk("own_output")) context.setCout(&std::cout);
  const int status = context.run();
  run_benchmarks(argc, argv);
  if (!context.shouldExit()) std::puts("<real work>");
  return has_quirk("late_failure") ? 3 : status;
}
