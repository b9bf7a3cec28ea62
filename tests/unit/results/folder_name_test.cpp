#include "results/folder_name.hpp"

#include <gtest/gtest.h>

#include <set>

namespace caseprof::results {
namespace {

TEST(FolderName, IsPredictableForOrdinaryNames) {
  EXPECT_EQ(folder_name({"sort_test", "Sort.Large"}), "sort_test@Sort.Large");
  EXPECT_EQ(folder_name({"sort_test", "Sort.Large", 2}), "sort_test@Sort.Large~2");
  EXPECT_EQ(folder_name({"bench", "BM_Sort/1024/threads:4"}), "bench@BM_Sort+1024+threads=4");
  EXPECT_EQ(folder_name({"", "load"}), "load");
}

// Stored folders depend on this exact value.
TEST(FolderName, HashIsFixed) {
  EXPECT_EQ(folder_name({"bench", "BM_Fill<int, 8>"}), "bench@BM_Fill_int_8_~b66595126d11acb3");
}

TEST(FolderName, IsSafeAndDistinctForAnyId) {
  const std::vector<std::string> parts{"",
                                       ".",
                                       "..",
                                       "a",
                                       "a.",
                                       "a/b",
                                       "a+b",
                                       "a:b",
                                       "a=b",
                                       "a@b",
                                       "b",
                                       "a~2",
                                       "a b",
                                       "a_b",
                                       "../../x",
                                       "-rf",
                                       ".hidden",
                                       "<b>",
                                       "日本",
                                       "中国",
                                       "\xff",
                                       "\xfe",
                                       "NUL",
                                       "com1.txt",
                                       std::string("a\0b", 3),
                                       std::string(300, 'x'),
                                       std::string(301, 'x')};
  std::set<std::string> seen;
  for (const std::string& suite : parts) {
    for (const std::string& name : parts) {
      for (const int occurrence : {1, 2}) {
        const std::string folder = folder_name({suite, name, occurrence});
        SCOPED_TRACE(folder);
        EXPECT_TRUE(seen.insert(folder).second);
        EXPECT_LE(folder.size(), 143);
        EXPECT_EQ(folder.find_first_not_of("abcdefghijklmnopqrstuvwxyzNUL0123456789_.-+=@~"),
                  std::string::npos);
        EXPECT_TRUE(std::isalnum(folder.front()) || folder.front() == '_');
        EXPECT_FALSE(folder.ends_with('.') || folder.find("..") != std::string::npos);
        EXPECT_FALSE(folder == "NUL" || folder.starts_with("com1."));
      }
    }
  }
}

}  // namespace
}  // namespace caseprof::results
