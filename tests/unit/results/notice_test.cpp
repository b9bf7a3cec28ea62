#include "results/notice.hpp"

#include <gtest/gtest.h>

#include "results/json.hpp"
#include "results/notice_sums.hpp"

namespace caseprof::results {
namespace {

TEST(Notices, EveryCauseHasASentenceAndSurvivesStoring) {
  for (int number = 1; number <= static_cast<int>(NoticeCause::pass_differs); ++number) {
    const Notice made = notice(static_cast<NoticeCause>(number),
                               {.subject = "{s}", .detail = "{d}.", .limit = 7, .amount = 1, .whole = 4});
    EXPECT_TRUE(sentence_of(made).ends_with('.')) << name_of(made.cause);
    const Notice back = read_case_json(write_case_json({.notices = {made}})).notices.at(0);
    EXPECT_TRUE(back.is_like(made) && back.amount == 1 && back.whole == 4) << name_of(made.cause);
  }
}

TEST(Notices, OnlyThoseThatAreAlikeAddUp) {
  Notices sum;
  for (const char* span : {"a", "b", "a"})
    add_notice(sum, notice(NoticeCause::mismatch, {.subject = span, .amount = 3}));
  ASSERT_EQ(sum.size(), 2U);
  EXPECT_EQ(sum[0].amount, 6);
  EXPECT_EQ(sum[1].amount, 3);
}

TEST(Notices, ASumSpeaksOfAllItsRounds) {
  ProfileSummary sum{
      .total = 1000,
      .sampling = Sampling{.samples = enough_samples, .unsampled_ns = 250},
      .notices = {notice(NoticeCause::short_case),
                  notice(NoticeCause::process_exit, {.subject = "CPU", .amount = 90, .whole = 100})}};
  settle_notices(sum);
  ASSERT_EQ(sum.notices.size(), 1U);
  EXPECT_TRUE(sentence_of(sum.notices[0]).starts_with("No sample saw 25.0% of the CPU time"));
}

TEST(Notices, OldSentencesGetTheCodesThatBehaviourReads) {
  const Notices notices = read_case_json(R"({"format": 1, "name": "n", "status": "passed", "warnings": [
      "Too few samples for a reliable profile.", "Allocations were only partly observed: x",
      "Some calls were not counted: y", "Odd {}."]})")
                              .notices;
  ASSERT_EQ(notices.size(), 4U);
  EXPECT_EQ(notices[0].code, NoticeCode::few_samples);
  EXPECT_EQ(notices[1].code, NoticeCode::incomplete);
  EXPECT_EQ(notices[2].code, NoticeCode::incomplete);
  EXPECT_EQ(notices[3].code, NoticeCode::other);
  EXPECT_EQ(sentence_of(notices[3]), "Odd {}.");
}

TEST(Notices, ALaterReleasesKeepTheirSentences) {
  const Notices notices = read_case_json(R"({"format": 1, "name": "n", "status": "passed",
      "warnings": ["Too few samples of a new kind.", "Two."],
      "notices": [{"code": "new"}, {"code": "incomplete", "cause": "new", "amount": 2}]})")
                              .notices;
  EXPECT_EQ(sentences_of(notices), (std::vector<std::string>{"Too few samples of a new kind.", "Two."}));
  EXPECT_EQ(notices.at(0).code, NoticeCode::other);
  EXPECT_EQ(notices.at(1).code, NoticeCode::incomplete);
}

}  // namespace
}  // namespace caseprof::results
