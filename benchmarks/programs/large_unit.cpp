// A unit with as much debug information as real C++ has. Each copy of it in a program registers one test.
#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <string>

namespace {

[[gnu::always_inline]] inline void an_inlined_step(std::map<std::string, int>& counts, int number) {
  static const std::regex pattern("[1-5]+[6-9]");
  ++counts[std::regex_replace(std::to_string(number), pattern, "x")];
}

struct Counts : testing::Test {
  void TestBody() override {
    std::map<std::string, int> counts;
    for (int number = 0; number < 20'000; ++number) an_inlined_step(counts, number);
    EXPECT_EQ(counts["x"], 4 * (5 + 25 + 125 + 125));
  }
};

// A suite for each copy, because the copies' fixtures are different types.
[[maybe_unused]] const auto* const registered = testing::RegisterTest(
    ("Unit" + std::to_string(testing::UnitTest::GetInstance()->total_test_count())).c_str(), "Counts",
    nullptr, nullptr, __FILE__, __LINE__, []() -> testing::Test* { return new Counts; });

}  // namespace
