#include "results/json.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace caseprof::results {
namespace {

// Every field of format 1, as docs/results.md lists them.
constexpr std::string_view whole_case =
    R"({"format":1,"suite":"s","name":"n","occurrence":2,"status":"crashed",)"
    R"("reason":"why","framework":"gtest",)"
    R"("program":"/a/s","code":"c0de","own_suite":"t","run":{"started":"2025","command":["./s"]},)"
    R"("section_runs":{"number":2,"count":3},"exit_code":null,"signal":11,"rerun":"./s",)"
    R"("finished":"2025-01-02T03:04:05.000006Z","runs":3,"wall_ns":40,)"
    R"("cpu_ns":30,"user_ns":20,"system_ns":10,"peak_memory_bytes":4096,)"
    R"("facts":{"named_after_file":true,"runs_share_process":true,"shared_work":true,)"
    R"("goes_by_real_time":true,)"
    R"("fixed_iterations":5.0},)"
    R"("benchmark":[{"name":"b","aggregate":"mean","label":"l","iterations":5,"real_time_ns":1.5,)"
    R"("cpu_time_ns":1.25,"counters":{"rate":2.5},"occurrence":2}],)"
    R"("profiles":[{"profiler":"cpu","metric":"cpu","unit":"nanoseconds","total":30,"hottest_function":"f",)"
    R"("hottest_self":9,"main_thread_total":20,)"
    R"("costs":[{"function":"f","self":9}],)"
    R"("sampling":{"engine":"e","frequency_hz":999.0,"samples":8,"lost_samples":1,)"
    R"("truncated_samples":2,"truncated_share":0.25,"unsampled_ns":6,"surplus_ns":7},"timed_loop_only":true,)"
    R"("per_iteration":[{"function":"f","self_ns":0.5,"inclusive_ns":0.75}],"distorted_by":["calls"],)"
    R"("own_runs":7,"iterations":4.5,"loop_iterations":8,)"
    R"("counts":{"counter":"c","iterations":10,"totals":[[1.5],[2.5]]},)"
    R"("metrics":[{"name":"m","unit":"bytes","meaning":{"title":"M",)"
    R"("adds":"peak","per":"run","growth":"shown","splits":"cpu_time","counts":"calls","exact":true}}],)"
    R"("headline":"h","figures":[{"name":"cycles","unit":"count","value":null,"meaning":{"title":"",)"
    R"("adds":"never","per":"iteration","growth":"ignored","splits":"nothing","counts":"other",)"
    R"("exact":false}}],)"
    R"("tables":[{"title":"t","columns":[{"title":"c","unit":"bytes"}],"rows":[[null],[1.5],["text"]]}],)"
    R"("files":["cpu.svg"],"warnings":["few"],"notices":[{"code":"few_samples","detail":"few"}]}],)"
    R"("warnings":["w"],"notices":[{"code":"framework","detail":"w"}]})";

TEST(CaseJson, EveryFieldIsReadAndWritten) {
  const CaseRecord record = read_case_json(whole_case);
  EXPECT_EQ(record.id, (CaseId{"s", "n", 2}));
  EXPECT_EQ(record.signal, 11);
  EXPECT_EQ(record.profiles.at(0).sampling.value().lost_samples, 1);
  std::string text = write_case_json(record);
  std::erase_if(text, [](char byte) { return byte == ' ' || byte == '\n'; });
  EXPECT_EQ(text, whole_case);
}

TEST(CaseJson, UnknownFieldsAreIgnoredAndMissingOnesDefault) {
  const CaseRecord record = read_case_json(R"({"format": 1, "name": "n", "status": "failed", "new": [{}]})");
  EXPECT_EQ(record.id, (CaseId{"", "n", 1}));
  EXPECT_EQ(record.status, Status::failed);
}

TEST(CaseJson, KeepsWhatJsonCannotSpell) {
  CaseRecord record{.id = {"s\xfe", "n\xff"}, .reason = "cut\xe2"};
  record.benchmark.push_back({.cpu_time_ns = NAN, .counters = {{"ratio", NAN}}});
  const CaseRecord back = read_case_json(write_case_json(record));
  EXPECT_EQ(back.id, record.id);
  EXPECT_TRUE(std::isnan(back.benchmark.at(0).cpu_time_ns));
  EXPECT_TRUE(std::isnan(back.benchmark.at(0).counters.at("ratio")));
}

TEST(CaseJson, NeverInventsAResult) {
  for (const char* text :
       {"", "[]", R"({"format": 1, "name": "n"})", R"({"format": 1, "name": "n", "status": "ok"})",
        R"({"format": 2, "name": "n", "status": "passed"})",
        R"({"format": 1, "name": 5, "status": "passed"})"}) {
    EXPECT_THROW(read_case_json(text), std::runtime_error) << text;
  }
}

}  // namespace
}  // namespace caseprof::results
