#include "profile/profile.hpp"

#include <gtest/gtest.h>

#include <map>

#include "profile/totals.hpp"

namespace caseprof::profile {
namespace {

Profile time_and_calls() { return Profile({{"cpu", "nanoseconds"}, {"calls", "count"}}); }

StackId stack_of(Profile& profile, std::initializer_list<std::string_view> names) {
  StackId stack = StackId::empty;
  for (const std::string_view name : names) stack = profile.push(stack, name);
  return stack;
}

// "thread:caller;callee" to its values, which is free of ids.
using Content = std::map<std::string, std::vector<std::int64_t>>;

Content content_of(const Profile& profile) {
  Content content;
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const Sample& sample = profile.samples()[index];
    std::string key = profile[sample.thread].thread_name + ":";
    for (const FrameId frame : profile.frames_of(sample.stack)) {
      key += profile[profile[frame].function].name + ";";
    }
    key.pop_back();
    const auto values = profile.values(index);
    EXPECT_TRUE(content.try_emplace(key, values.begin(), values.end()).second) << key << " is there twice";
  }
  return content;
}

using Rows = std::vector<std::tuple<std::string, std::int64_t, std::int64_t>>;

Rows rows_of(const Profile& profile, std::size_t metric) {
  Rows rows;
  for (const auto& row : function_totals(profile, metric))
    rows.emplace_back(row.name, row.self, row.inclusive);
  return rows;
}

TEST(Profile, StacksShareTheirCallers) {
  Profile profile = time_and_calls();
  const StackId parse = stack_of(profile, {"main", "parse"});
  const StackId print = stack_of(profile, {"main", "print"});
  EXPECT_NE(parse, print);
  EXPECT_EQ(profile[parse].caller, profile[print].caller);
  EXPECT_EQ(stack_of(profile, {"main", "parse"}), parse);
}

TEST(Profile, SizeFollowsDistinctStacks) {
  Profile profile = time_and_calls();
  for (int turn = 0; turn < 1000; ++turn) profile.add({stack_of(profile, {"main", "parse"})}, {5, 1});
  EXPECT_EQ(content_of(profile), (Content{{":main;parse", {5000, 1000}}}));
  EXPECT_EQ(profile.stacks().size(), 3U);
}

TEST(Profile, LineInliningAndModuleTellFramesApart) {
  Profile profile = time_and_calls();
  const FunctionId function = profile.intern(Function{"f", "f.cpp", "app"});
  EXPECT_NE(profile.intern(Function{"f", "f.cpp", "lib.so"}), function);
  const FrameId frame = profile.intern(Frame{function, 1, false});
  EXPECT_NE(profile.intern(Frame{function, 2, false}), frame);
  EXPECT_NE(profile.intern(Frame{function, 1, true}), frame);
}

TEST(Profile, MetricsAreFoundAndTotalledApart) {
  Profile profile = time_and_calls();
  profile.add({stack_of(profile, {"a"})}, {10, 1});
  profile.add({stack_of(profile, {"b"})}, {20, 2});
  EXPECT_EQ(profile.total(0), 30);
  EXPECT_EQ(profile.total(1), 3);
  EXPECT_EQ(profile.find_metric("calls"), 1U);
  EXPECT_EQ(profile.find_metric("wall"), std::nullopt);
}

TEST(Profile, MergeMatchesByContentNotById) {
  const Thread worker{1, 2, "app", "worker"};
  Profile left = time_and_calls();
  left.add({stack_of(left, {"main", "parse"}), left.intern(worker)}, {10, 1});
  left.duration_ns = 100;
  Profile right = time_and_calls();
  right.add({stack_of(right, {"parse", "main"}), right.intern(Thread{1, 3, "app", "other"})}, {7, 1});
  right.add({stack_of(right, {"main", "parse"}), right.intern(worker)}, {20, 2});
  right.add({stack_of(right, {"main", "parse"})}, {5, 1});
  right.duration_ns = 50;

  left.merge(right);
  EXPECT_EQ(content_of(left),
            (Content{{"worker:main;parse", {30, 3}}, {"other:parse;main", {7, 1}}, {":main;parse", {5, 1}}}));
  EXPECT_EQ(left.duration_ns, 150);
}

TEST(Profile, RefusesValuesOfOtherMetrics) {
  Profile profile = time_and_calls();
  EXPECT_THROW(profile.add({stack_of(profile, {"main"})}, {1}), std::invalid_argument);
  EXPECT_THROW(profile.merge(Profile({{"wall", "nanoseconds"}, {"calls", "count"}})), std::invalid_argument);
  EXPECT_TRUE(profile.samples().empty());
}

TEST(FunctionTotals, RecursionCountsOncePerStack) {
  Profile profile = time_and_calls();
  profile.add({stack_of(profile, {"main", "walk", "walk", "walk"})}, {60, 0});
  profile.add({stack_of(profile, {"main", "walk", "visit", "walk", "visit"})}, {30, 4});
  EXPECT_EQ(rows_of(profile, 0), (Rows{{"walk", 60, 90}, {"visit", 30, 30}, {"main", 0, 90}}));
  EXPECT_EQ(rows_of(profile, 1), (Rows{{"visit", 4, 4}, {"main", 0, 4}, {"walk", 0, 4}}));
}

TEST(FunctionTotals, OneRowPerNameThatHasWeight) {
  Profile profile = time_and_calls();
  for (const char* module : {"app", "lib.so"}) {
    const FrameId frame = profile.intern(Frame{profile.intern(Function{"copy", "", module})});
    profile.add({profile.push(StackId::empty, frame)}, {10, 0});
  }
  profile.add({stack_of(profile, {"idle"})}, {0, 1});
  EXPECT_EQ(rows_of(profile, 0), (Rows{{"copy", 20, 20}}));
}

}  // namespace
}  // namespace caseprof::profile
