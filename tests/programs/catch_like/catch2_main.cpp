#define CATCH_CONFIG_RUNNER
#include "../frameworks/scripted.hpp"
#include "benchmarks.hpp"
#include "catch2.hpp"

#ifdef WITH_CATCH2_3
using Catch::Clara::Opt;
#else
using Catch::clara::Opt;
#endif

namespace {

void choose_reporters(Catch::ConfigData& settings) {
#ifdef WITH_CATCH2_3
  auto& reporters = settings.reporterSpecifications;
  if (has_quirk("own_reporter")) reporters = {*Catch::parseReporterSpec("junit")};
  if (has_quirk("own_output")) reporters.push_back(*Catch::parseReporterSpec("junit::out=main.xml"));
  if (has_quirk("more_reporters")) reporters.push_back(*Catch::parseReporterSpec("compact"));
#else
  if (has_quirk("own_reporter")) settings.reporterName = "junit";
  if (has_quirk("own_output")) settings.outputFilename = "main.xml";
  if (has_quirk("more_reporters")) settings.reporterName = "compact";
#endif
}

}  // namespace

int main(int argc, char** argv) {
  std::fputs("fake\t@file.cpp:1\n2 test cases\n\nno line break", stdout);
  set_scripted_locale();
  if (has_quirk("benchmarks_first")) read_benchmark_flags(argc, argv);
  Catch::Session session;
  std::string sizes;
  session.cli(session.cli() | Opt(sizes, "list")["--sizes"]("an option of the program's own"));
  if (const int status = session.applyCommandLine(has_quirk("deaf") ? 1 : argc, argv)) return status;
  if (has_quirk("deaf") || has_quirk("own_filter")) session.configData().testsOrTags = {"[plain]"};
  choose_reporters(session.configData());
  const int status = session.run();
  if (status == 0 || session.configData().listTests) run_benchmarks(argc, argv);
  if (!sizes.empty()) std::printf("<sizes %s>\n", sizes.c_str());
  return has_quirk("late_failure") ? 3 : status;
}
