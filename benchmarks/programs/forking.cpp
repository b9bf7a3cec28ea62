// 200 forks, beside two threads that allocate for as long as those take. Each child allocates once.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <stop_token>
#include <thread>

namespace {

void allocate_once() {
  void* volatile block = std::malloc(64);
  std::free(block);
}

}  // namespace

int main() {
  const auto allocate = [](const std::stop_token& stop) {
    while (!stop.stop_requested()) allocate_once();
  };
  const std::jthread first(allocate);
  const std::jthread second(allocate);
  for (int child = 0; child < 200; ++child) {
    if (fork() == 0) {
      allocate_once();
      _exit(0);
    }
    int status = 0;
    if (wait(&status) < 0 || status != 0) return 1;
  }
}
