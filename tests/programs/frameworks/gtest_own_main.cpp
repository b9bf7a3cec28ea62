#include <gtest/gtest.h>

#include "scripted.hpp"

namespace {

struct SkippingEnvironment : testing::Environment {
  void SetUp() override { GTEST_SKIP(); }
};

struct FailingEnvironment : testing::Environment {
  void TearDown() override { ADD_FAILURE() << "the environment leaked"; }
};

}  // namespace

int main(int argc, char** argv) {
  note_start();
  if (has_quirk("no_database")) {
    std::fputs("cannot reach the database\n", stderr);
    return 7;
  }
  if (has_quirk("noisy")) std::fputs("Fake.\n  Test\nno line break", stdout);
  if (has_quirk("ignores_flags")) argc = 1;
  set_scripted_locale();
  auto arguments = with_flag(argc, argv, has_quirk("own_output") ? "--gtest_output=xml:main.xml" : nullptr);
  argc = static_cast<int>(arguments.size()) - 1;
  testing::InitGoogleTest(&argc, arguments.data());
  if (has_quirk("sets_filter")) testing::GTEST_FLAG(filter) = "Plain.*";
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  if (has_quirk("silent")) delete listeners.Release(listeners.default_result_printer());
  if (has_quirk("no_report")) delete listeners.Release(listeners.default_xml_generator());
  if (has_quirk("environment_skips")) testing::AddGlobalTestEnvironment(new SkippingEnvironment);
  if (has_quirk("environment_fails")) testing::AddGlobalTestEnvironment(new FailingEnvironment);

  const int status = RUN_ALL_TESTS();
  if (has_quirk("exits_3")) return 3;
  return has_quirk("exits_0") ? 0 : status;
}
