#define CATCH_CONFIG_RUNNER
#include "../frameworks/scripted.hpp"
#include "catch2.hpp"

#ifdef WITH_CATCH2_3
using Catch::Clara::Opt;
#else
using Catch::clara::Opt;
#endif

int main(int argc, char** argv) {
  std::fputs("fake\t@file.cpp:1\n2 test cases\n\nno line break", stdout);
  Catch::Session session;
  std::string sizes;
  session.cli(session.cli() | Opt(sizes, "list")["--sizes"]("an option of the program's own"));
  if (const int status = session.applyCommandLine(has_quirk("deaf") ? 1 : argc, argv)) return status;
  if (has_quirk("deaf") || has_quirk("own_filter")) session.configData().testsOrTags = {"[plain]"};
  const int status = session.run();
  if (!sizes.empty()) std::printf("<sizes %s>\n", sizes.c_str());
  return has_quirk("late_failure") ? 3 : status;
}
