// Choosing one case, and sorting the user's arguments.

#include <gtest/gtest.h>

#include "os/error.hpp"
#include "suites/catch2/catch2_arguments.hpp"
#include "suites/catch2/catch2_filter.hpp"
#include "suites/gtest/gtest_filter.hpp"
#include "suites/invocation.hpp"

namespace caseprof::suites {
namespace {

using Words = std::vector<std::string>;

TEST(GtestFilter, ExcludesWhatAWildcardWouldAlsoMatch) {
  const GtestSelection selection = select_gtest("S.a-b", 1, {"S.a-b", "S.axb", "S.other"});
  EXPECT_EQ(selection.filter, "S.a?b-S.axb");
  EXPECT_EQ(selection.shard_count, 1);
}

TEST(GtestFilter, ShardsWhatNoFilterSeparates) {
  const GtestSelection selection = select_gtest("S.a:", 2, {"S.a:", "S.a*", "S.a:"});
  EXPECT_EQ(selection.filter, "S.a?");
  EXPECT_EQ(std::pair(selection.shard_index, selection.shard_count), std::pair(2, 3));
}

TEST(Catch2Filter, EscapesANameAndExcludesWhatItsStarMatches) {
  const std::vector<ListedTest> all{{"a, [b]"}, {"star*"}, {"star*s"}};
  const Catch2Selector selector(all);
  EXPECT_EQ(selector.select(0, false).spec, R"("a\, \[b\]")");
  EXPECT_EQ(selector.select(1, false).spec, R"("star**"~"star*s")");
}

TEST(Catch2Filter, TellsLetterCaseApartOnlyByTags) {
  const std::vector<ListedTest> all{{"twin", "", "[left]"}, {"Twin", "", ""}};
  const Catch2Selector selector(all);
  EXPECT_EQ(selector.select(1, false).matches, (std::vector<std::size_t>{0, 1}));
  EXPECT_EQ(selector.select(1, true).spec, R"("Twin"~[left])");
}

TEST(Catch2Arguments, AreSortedByWhatTheHelpSays) {
  const auto help = read_catch2_help(
      "noise\nCatch2 v3.1.0\n  -s, --success   show\n  -r, --reporter <name>  choose\n"
      "  --sizes <list>  own\n  --list-tests  list\n");
  ASSERT_TRUE(help);
  const Catch2Arguments sorted =
      sort_catch2_arguments(Words{"-sr", "junit", "--sizes", "1,2", "[tag]"}, *help);
  EXPECT_EQ(sorted.general, (Words{"-s", "--sizes", "1,2", "[tag]"}));
  EXPECT_EQ(sorted.without_specs, (Words{"-s", "--sizes", "1,2"}));
  EXPECT_EQ(sorted.own_report, "-r junit");
  EXPECT_FALSE(sorted.has_alternatives);
  EXPECT_THROW(sort_catch2_arguments(Words{"--list-tests"}, *help), os::Error);
}

TEST(Invocation, ReplacesFlagsAndHidesALaunchersVariables) {
  Invocation invocation({"env", "SHARD=1", "./tests", "--filter=a", "--data"}, 2);
  EXPECT_EQ(invocation.variable("SHARD"), "1");
  invocation.hide_variable("SHARD");
  EXPECT_EQ(invocation.with_flags({"--filter=b"}).arguments,
            (Words{"env", "./tests", "--data", "--filter=b"}));
}

}  // namespace
}  // namespace caseprof::suites
