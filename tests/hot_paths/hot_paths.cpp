// What caseprof does for every sample and for every case. caseprof.toml has a budget of instructions for
// each.
#include <gtest/gtest.h>

#include "analysis/own_code.hpp"
#include "formats/pprof.hpp"
#include "formats/svg.hpp"
#include "own_process.hpp"
#include "results/json.hpp"

namespace caseprof {
namespace {

// These are made before `main`, which is not counted.
const unwind::testing::OwnModules own_modules;
const unwind::testing::Snapshot snapshot = unwind::testing::take_snapshot();
const profile::Profile sorting = [] {
  profile::Profile made({profile::Metric{"cpu", "nanoseconds"}});
  for (int sample = 0; sample < 30; ++sample) {
    auto stack = made.push(profile::StackId::empty, "main");
    for (int depth = 0; depth < 20; ++depth)
      stack = made.push(
          stack, "void shop::sort<std::vector<int>, " + std::to_string(sample * depth % 50) + ">(int*)");
    made.add({stack}, {1'000'000});
  }
  return made;
}();

TEST(HotPath, Unwinding) {
  unwind::RuleCache rules;
  unwind::Walk walk;
  for (int sample = 0; sample < 1000; ++sample)
    unwind::unwind(own_modules.ranges, snapshot.registers, snapshot.stack(), rules, walk);
  EXPECT_EQ(walk.end, unwind::WalkEnd::reached_root);
}

TEST(HotPath, Drawing) { EXPECT_LT(formats::write_svg(sorting, "sorting").size(), 150'000U); }

TEST(HotPath, Pprof) { EXPECT_EQ(formats::read_pprof(formats::write_pprof(sorting)).total(0), 30'000'000); }

TEST(HotPath, OwnCode) { EXPECT_EQ(analysis::own_view_of(sorting).total(0), 30'000'000); }

TEST(HotPath, CaseRecord) {
  results::CaseRecord record{.id = {"tests", "Sort.Large"},
                             .profiles = {{.profiler = "cpu", .sampling = results::Sampling{}}}};
  for (int turn = 0; turn < 10; ++turn) record = results::read_case_json(results::write_case_json(record));
  EXPECT_EQ(record.id.name, "Sort.Large");
}

}  // namespace
}  // namespace caseprof
