#include <benchmark/benchmark.h>
#include <unistd.h>

#include "scripted.hpp"

int main(int argc, char** argv) {
  note_start();
  if (has_quirk("noisy")) std::fputs("BM_fake\nplain\nno line break: ", stdout);
  if (has_quirk("logs")) {
    std::printf("process %d\n", ::getpid());
    std::fprintf(stderr, "log of %d", ::getpid());
  }
  if (has_quirk("echoes")) {
    for (int i = 0; i < argc; ++i) std::printf("%s%c", argv[i], i + 1 < argc ? ' ' : '\n');
  }
  if (has_quirk("garbles")) std::printf("process %d: ", ::getpid());
  if (has_quirk("ignores_flags")) {
    std::puts("did the real work");
    return 0;
  }

  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  if (has_quirk("noisy")) std::puts("done\nplain");
  if (has_quirk("logs")) std::printf("process %d is done\n", ::getpid());
  return has_quirk("exits_3") ? 3 : 0;
}
