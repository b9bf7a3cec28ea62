// span_cost COUNT prints the mean nanoseconds of a span, over that many requests of three spans each.
#include <caseprof/span.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  const int count = argc == 2 ? std::atoi(argv[1]) : 0;
  if (count < 1) return 2;
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < count; ++turn) {
    CASEPROF_SPAN("request");
    { CASEPROF_SPAN("decode"); }
    { CASEPROF_SPAN("reply"); }
  }
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", elapsed.count() / count / 3);
}
