#include <gtest/gtest.h>

#include "results/json.hpp"
#include "results/stored_case.hpp"

namespace caseprof::results {
namespace {

CaseRecord released_case(const char* folder) {
  return read_case(std::filesystem::path(RELEASED_CASES) / folder);
}

TEST(Format1, ABenchmarkGetsItsFactsAndIterations) {
  const CaseRecord record = released_case("bench@BM_Spin+iterations=10/rounds/0");
  EXPECT_EQ(record.facts.fixed_iterations, 10);
  EXPECT_FALSE(record.facts.goes_by_real_time);
  EXPECT_NEAR(record.summary_of(profile::Splits::cpu_time)->iterations, 7'371'112 / 744'970.1, 1e-6);
}

TEST(Format1, MetricsGetTheirMeanings) {
  const CaseRecord record = released_case("tests@Store.Loads");
  EXPECT_EQ(record.summary_of(profile::Splits::elapsed_time), record.summary_of("wall"));
  EXPECT_EQ(record.summary_of("heap")->metrics.back().meaning.adds, profile::Adds::peak);
  EXPECT_EQ(record.summary_of("calls")->metrics.front().meaning.counts, profile::Counts::calls);
  EXPECT_FALSE(record.facts.runs_share_process);
}

TEST(Format1, OnlyARecordWithoutFactsIsCompleted) {
  const auto facts_of = [](const std::string& fields) {
    return read_case_json(R"({"format": 1, "name": "b/real_time", "status": "passed", )" + fields + "}")
        .facts;
  };
  EXPECT_TRUE(facts_of(R"("framework": "gtest", "runs": 2)").runs_share_process);
  EXPECT_TRUE(facts_of(R"("framework": "command")").is_named_after_file);
  EXPECT_TRUE(facts_of(R"("benchmark": [{}])").goes_by_real_time);
  EXPECT_FALSE(facts_of(R"("framework": "gtest", "runs": 2, "facts": {})").runs_share_process);
}

}  // namespace
}  // namespace caseprof::results
