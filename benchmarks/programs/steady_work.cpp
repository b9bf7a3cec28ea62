// steady_work IDLE_THREADS [RECORDER_PID] does a fixed amount of work beside idle threads. It prints the
// seconds that the work took, and the CPU seconds that the recorder used meanwhile.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <ctime>
#include <string>
#include <thread>

namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

[[gnu::noinline]] void work() {
  for (std::uint64_t turn = 0, value = 1; turn < 1'000'000'000; ++turn)
    asm volatile("imul %0, %0" : "+r"(value));
}

}  // namespace

int main(int count, char** arguments) {
  clockid_t recorder = CLOCK_PROCESS_CPUTIME_ID;
  if (count < 2 || (count > 2 && clock_getcpuclockid(std::stoi(arguments[2]), &recorder) != 0)) return 2;
  for (int left = std::stoi(arguments[1]); left > 0; --left) std::thread(pause).detach();
  const double recorder_before = seconds_on(recorder);
  const double start = seconds_on(CLOCK_MONOTONIC);
  work();
  std::printf("%f %f\n", seconds_on(CLOCK_MONOTONIC) - start, seconds_on(recorder) - recorder_before);
  return 0;
}
