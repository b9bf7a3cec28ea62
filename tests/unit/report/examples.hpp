#pragma once

#include <gtest/gtest.h>

#include "results/case_record.hpp"

namespace caseprof::report {

inline results::CaseRecord profiled_case(const std::string& name) {
  results::CaseRecord record{.id = {"suite", name}, .runs = 1, .wall_ns = 12'300'000, .user_ns = 10'000'000};
  record.profiles.push_back(
      {.profiler = "cpu",
       .total = 1000,
       .hottest_function = "codec::Table<unsigned long>::lookup(char const*, unsigned long)",
       .hottest_self = 625,
       .sampling = results::Sampling{.samples = 200, .lost_samples = 3, .truncated_samples = 5}});
  return record;
}

inline testing::AssertionResult contains(std::string_view text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string_view::npos) << text;
}

}  // namespace caseprof::report
