// scenarios NAME [OPTION=VALUE...] runs one use of the C++ API, with these words as its typed Options.
#include "scenario.hpp"

std::map<std::string_view, Scenario>& scenarios() {
  static std::map<std::string_view, Scenario> table;
  return table;
}

FRAME void before(int ms) { SPIN_MS(ms); }
FRAME void inside(int ms) { SPIN_MS(ms); }
FRAME void after(int ms) { SPIN_MS(ms); }
FRAME void elsewhere(int ms) { SPIN_MS(ms); }

FRAME void churn(int count, int size) {
  for (int turn = 0; turn < count; ++turn) {
    void* volatile block = std::malloc(size);
    std::free(block);
  }
}

void say(const char* key, long value) { std::printf("%s %ld\n", key, value); }
void say(const char* key, const char* value) { std::printf("%s %s\n", key, value); }

static bool apply(std::string_view word, caseprof::Options& options) {
  using namespace caseprof;
  const char* value = word.data() + word.find('=') + 1;
  // clang-format off
  if (word == "profile=cpu") options.profilers.insert(Profiler::cpu);
  else if (word == "profile=heap") options.profilers.insert(Profiler::heap);
  else if (word.starts_with("frequency=")) options.frequency = std::atoi(value);
  else if (word.starts_with("output=")) options.output = value;
  else if (word == "format=folded") options.formats = {Format::folded};
  else if (word == "format=graphs") options.formats = {Format::callgrind, Format::pstats};
  else if (word == "threads=all") options.threads = Threads::all;
  else if (word == "threads=current") options.threads = Threads::current;
  else if (word == "builtins=show") options.builtins = Builtins::show;
  else if (word == "builtins=fold") options.builtins = Builtins::fold;
  else if (word.starts_with("heap-exact=")) options.heap_exact = word.ends_with("true");
  else if (word == "rerun=overwrite") options.rerun = Rerun::overwrite;
  else if (word == "rerun=keep") options.rerun = Rerun::keep;
  else if (word == "rerun=merge") options.rerun = Rerun::merge;
  else if (word == "rerun=first") options.rerun = Rerun::first;
  else if (word.starts_with("strict=")) options.strict = word.ends_with("true");
  else if (word.starts_with("enable=")) options.enable = word.ends_with("true");
  else return false;
  // clang-format on
  return true;
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): fails the test
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  REQUIRE(argc > 1 && scenarios().contains(argv[1]));
  caseprof::Options options;
  for (int index = 2; index < argc; ++index) REQUIRE(apply(argv[index], options));
  scenarios()[argv[1]](options);
}
