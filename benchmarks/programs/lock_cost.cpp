// Prints the nanoseconds that one uncontended lock and unlock take, in a process that has had a second
// thread.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>

int main() {
  std::thread([] {}).join();  // or glibc would skip its atomic instructions
  constexpr int pairs = 2'000'000;
  std::mutex mutex;
  std::chrono::duration<double, std::nano> best(std::chrono::hours(1));
  for (int batch = 0; batch < 20; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int pair = 0; pair < pairs; ++pair) const std::lock_guard held(mutex);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::printf("%f\n", best.count() / pairs);
}
