// section_cost COUNT prints the mean nanoseconds of that many empty sections, after a first one.
#include <caseprof/caseprof.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): fails the benchmark
  const int count = argc == 2 ? std::atoi(argv[1]) : 0;
  if (count < 1) return 2;
  const char* volatile text = "an empty section";
  const std::string_view name = text;
  const auto section = [&] { caseprof::profile_section(name, [] { __asm__ volatile("" ::: "memory"); }); };

  section();
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < count; ++turn) section();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", elapsed.count() / count);
}
