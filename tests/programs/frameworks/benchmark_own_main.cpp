#include <benchmark/benchmark.h>
#include <unistd.h>

#include "scripted.hpp"

namespace {

// Says nothing of errors.
struct TerseReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) GetOutputStream() << "<terse " << run.benchmark_name() << ">\n";
  }
};

}  // namespace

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

  set_scripted_locale();
  auto arguments = with_flag(argc, argv,
                             has_quirk("own_file")     ? "--benchmark_out=main.json"
                             : has_quirk("own_format") ? "--benchmark_out_format=console"
                                                       : nullptr);
  argc = static_cast<int>(arguments.size()) - 1;
  benchmark::Initialize(&argc, arguments.data());
  TerseReporter display;
  TerseReporter file;
  if (has_quirk("errors_to_output")) display.SetErrorStream(&display.GetOutputStream());
  benchmark::RunSpecifiedBenchmarks(has_quirk("own_display") ? &display : nullptr,
                                    has_quirk("own_reporter") ? &file : nullptr);
  if (has_quirk("noisy")) std::puts("done\nplain");
  if (has_quirk("logs")) std::printf("process %d is done\n", ::getpid());
  return has_quirk("exits_3") ? 3 : 0;
}
