#include "analysis/own_code.hpp"

#include <gtest/gtest.h>

#include <map>
#include <utility>

#include "analysis/names.hpp"
#include "profile/totals.hpp"

namespace caseprof::analysis {
namespace {

using profile::Function;
using Costs = std::map<std::string, std::int64_t>;

const char* const libc = "/usr/lib/libc.so.6";
const Function start{"__libc_start_main", "", libc};
const Function entry{"main", "/src/main.cpp", "/app"};
const Function split{"split_words(std::string const&)", "/src/words.cpp", "/app"};

// Each stack costs 1, 2, 4...
Costs self_costs(const std::vector<std::vector<Function>>& stacks, Waits waits = Waits::named) {
  profile::Profile whole(std::vector<profile::Metric>{{"cost", "count"}});
  std::int64_t cost = 1;
  for (const auto& functions : stacks) {
    profile::StackId stack = profile::StackId::empty;
    for (const Function& function : functions)
      stack = whole.push(stack, whole.intern(profile::Frame{whole.intern(function)}));
    whole.add({stack}, {std::exchange(cost, 2 * cost)});
  }
  Costs costs;
  for (const auto& total : profile::function_totals(own_code_of(whole, waits), 0)) {
    if (total.self != 0) costs[bare_name(total.name)] = total.self;
  }
  return costs;
}

TEST(OwnCode, TakesWhatLibrariesAndTheKernelSpend) {
  const Function grow{"void std::vector<int>::_M_realloc_insert<int>(int&&)", "", "/app"};
  EXPECT_EQ(
      self_costs({{start, entry, split, {"tolower", "", libc}},
                  {start, entry, split, grow, {"malloc", "", libc}, {"post_alloc_hook", "", "[kernel]"}},
                  {start, entry, split, {"deflate", "", "/usr/lib/libz.so.1"}},
                  {start, entry, {"std::string parse<int>()", "", "/app"}}}),
      (Costs{{"split_words", 7}, {"parse", 8}}));
}

TEST(OwnCode, NamesAWaitAfterTheFunctionThatWaits) {
  const std::vector<std::vector<Function>> stacks{
      {start,
       entry,
       {"Table::lookup(int) const", "/src/table.cpp", "/app"},
       {"__gthread_mutex_lock", "/usr/include/x/c++/12/bits/gthr-default.h", "/app"},
       {"[futex]"}}};
  EXPECT_EQ(self_costs(stacks), (Costs{{"Table::lookup [futex]", 1}}));
  EXPECT_EQ(self_costs(stacks, Waits::merged), (Costs{{"Table::lookup", 1}}));
}

TEST(OwnCode, KnowsAStaticCLibraryAndItsCallbacks) {
  const auto in_app = [](const std::vector<const char*>& names) {
    std::vector<Function> stack;
    stack.reserve(names.size());
    for (const char* name : names) stack.push_back({name, "", "/app"});
    return stack;
  };
  EXPECT_EQ(self_costs({in_app({"_start", "__libc_start_main", "main", "work", "tolower"}),
                        in_app({"_start", "__libc_start_main", "main", "work", "printf", "unlisted_helper"}),
                        in_app({"_start", "__libc_start_main", "main", "qsort_r", "msort_with_tmp.part.0",
                                "by_size"}),
                        in_app({"_start", "__libc_start_main", "main", "_own_helper", "__memcpy_fast"})}),
            (Costs{{"work", 3}, {"by_size", 4}, {"_own_helper", 8}}));
}

TEST(OwnCode, KeepsAFunctionThatOnlySharesANameWithTheCLibrary) {
  EXPECT_EQ(self_costs({{start, entry, {"index", "/src/index.c", "/app"}},
                        {start, entry, {"error", "", "/app"}},
                        {start, entry, {"clone", "/src/tree.c", "/app"}}}),
            (Costs{{"index", 1}, {"error", 2}, {"clone", 4}}));
}

TEST(OwnCode, KnowsAnImportedProfileByItsNames) {
  EXPECT_EQ(self_costs({{{"main"}, {"save"}, {"write"}, {"entry_SYSCALL_64_after_hwframe"}, {"vfs_write"}},
                        {{"main"}, {"save"}, {"[libc.so.6]"}},
                        {{"main"}, {"load"}, {"std::sort<int*>"}, {"[unknown]"}}}),
            (Costs{{"save", 3}, {"load", 4}}));
}

TEST(OwnCode, KeepsTheFrameworkStartUpAndCaseprofApart) {
  const Function runner{"testing::UnitTest::Run()", "", "/app"};
  const Function body{"Words_Split_Test::TestBody()", "/src/test.cpp", "/app"};
  const Function hook{"malloc", "", "/opt/lib/libcaseprof.so"};
  EXPECT_EQ(
      self_costs({{start, entry, runner, {"testing::internal::Print()", "", "/app"}, {"write", "", libc}},
                  {start, entry, runner, body, {"testing::AssertionSuccess()", "", "/app"}},
                  {{"_dl_start", "", "/lib/ld-linux.so.2"}, {"do_lookup_x", "", "/lib/ld-linux.so.2"}},
                  {start, entry, runner, body, hook},
                  {start, entry, runner, body, hook, {"_int_malloc", "", libc}},
                  {{"[unsampled]"}}}),
      (Costs{{"[framework]", 1},
             {"Words_Split_Test::TestBody", 2 + 16},
             {"[start-up and exit]", 4},
             {"[caseprof]", 8},
             {"[unsampled]", 32}}));
}

TEST(ShortName, DropsWhatDoesNotTell) {
  EXPECT_EQ(short_name("void ns::Table::find<int>(int) const [futex]", 80), "ns::Table::find [futex]");
  EXPECT_EQ(short_name("ns::Table::find(int) [futex]", 20), "Table::find [futex]");
  EXPECT_EQ(short_name("(anonymous namespace)::churn(long) [clone .cold]", 80), "churn");
  EXPECT_EQ(short_name("db::Log_Reopen_Test::TestBody()", 80), "db::Log_Reopen");
  EXPECT_EQ(short_name("[start-up and exit] [read]", 80), "[start-up and exit] [read]");
}

}  // namespace
}  // namespace caseprof::analysis
