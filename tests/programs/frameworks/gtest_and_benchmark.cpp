#include <gtest/gtest.h>

#include "mixed.hpp"
#include "scripted.hpp"

TEST(Unit, Small) { note_run("test Unit.Small"); }
TEST(Unit, Twin) { note_run("test Unit.Twin"); }

int main(int argc, char** argv) {
  register_benchmarks();
  testing::InitGoogleTest(&argc, argv);
  benchmark::Initialize(&argc, argv);
  if (has_quirk("tests_only")) return RUN_ALL_TESTS();
  if (has_quirk("filter_chooses")) {
    if (benchmark::GetBenchmarkFilter().empty()) return RUN_ALL_TESTS();
    benchmark::RunSpecifiedBenchmarks();
    return 0;
  }
  const int status = RUN_ALL_TESTS();
  benchmark::RunSpecifiedBenchmarks();
  return status;
}
