// Makes each GoogleTest test a section named Suite.Name.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "caseprof/caseprof.hpp"

namespace caseprof {
inline namespace CASEPROF_VARIANT {

// A section covers the test's fixture and body, but not the set-up of its suite or of the program.
class GTestListener : public ::testing::EmptyTestEventListener {
 public:
  explicit GTestListener(Options options = {}) : options_(std::move(options)) {}

  void OnTestStart(const ::testing::TestInfo& test) override {
    name_ = std::string(test.test_suite_name()) + '.' + test.name();
    // Under --gtest_repeat, a later pass must not hide a failure.
    const auto runs = ::testing::GTEST_FLAG(repeat) == 1 ? detail::Runs::overwrite : detail::Runs::add_up;
    fail_test_on(handle_.begin(name_, options_, detail::Lifetime::free, runs));
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& result = *test.result();
    fail_test_on(handle_.end(result.Failed()    ? Outcome::failed
                             : result.Skipped() ? Outcome::skipped
                                                : Outcome::passed));
  }

 private:
  // An exception from a listener would end the whole run.
  static void fail_test_on(caseprof_status status) {
    if (status < 0) ADD_FAILURE() << caseprof_last_error();
  }

  Options options_;
  std::string name_;  // a member, so that it is not freed inside the section
  detail::Handle handle_;
};

// Adds the listener. Call it before RUN_ALL_TESTS; only the first call counts.
inline void profile_tests(const Options& options = {}) {
  static bool added = false;
  if (!detail::is_compiled_in || std::exchange(added, true)) return;
  ::testing::UnitTest::GetInstance()->listeners().Append(new GTestListener(options));
}

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof

// profile_tests at namespace scope, for a program that links gtest_main.
#define CASEPROF_PROFILE_TESTS(...) \
  [[maybe_unused]] static const bool caseprof_profiles_tests = (::caseprof::profile_tests(__VA_ARGS__), true)
