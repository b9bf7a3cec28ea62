#include "os/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "os/machine.hpp"

namespace caseprof::os {

void in_parallel(std::size_t count, std::size_t least_per_thread,
                 const std::function<void(std::size_t)>& work) {
  constexpr std::size_t most_threads = 4;
  std::size_t threads = std::min(count / least_per_thread, most_threads);
  if (threads > 1) threads = std::min<std::size_t>(threads, usable_cpu_count());
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  // The default policy does without a thread that cannot be started.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

}  // namespace caseprof::os
