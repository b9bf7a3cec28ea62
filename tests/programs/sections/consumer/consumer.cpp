#include <caseprof/caseprof.hpp>

int main() {
  caseprof::Options options;
  options.profilers = {caseprof::Profiler::cpu};
  options.strict = true;
  caseprof::start();
  caseprof::Section section("whole", options);
  const auto twice = caseprof::profiled(
      "twice", [](int number) { return 2 * number; }, options);
  const int answer = caseprof::profile_section("load", [&] { return twice(21); });
  section.stop();
  caseprof::stop();
  std::printf("answer %d\n", answer);
}
