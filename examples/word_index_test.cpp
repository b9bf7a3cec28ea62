#include "word_index.hpp"

#include <gtest/gtest.h>

#include "sample_text.hpp"

namespace search {
namespace {

WordIndex index_orders(int count) {
  WordIndex index;
  for (const std::string& order : sample_orders(count)) index.add(order);
  return index;
}

TEST(SplitWords, DropsPunctuationAndCase) {
  for (const std::string& order : sample_orders(2000)) {
    const std::vector<std::string> words = split_words(order);
    ASSERT_EQ(words.size(), 10U);
    EXPECT_EQ(words.front(), "order");
  }
}

TEST(WordIndex, ListsADocumentOnce) {
  WordIndex index;
  for (int document = 0; document < 100; ++document) index.add("tick tock tick tock");
  EXPECT_EQ(index.find("tick").size(), 100U);
}

TEST(WordIndex, NeedsEveryWord) {
  const WordIndex index = index_orders(300);
  EXPECT_EQ(index.find("blue kettle D3"), (DocumentIds{17, 122, 227}));
  EXPECT_TRUE(index.find("blue red kettle").empty());
}

TEST(WordIndex, HoldsAYearOfOrders) { EXPECT_EQ(index_orders(15000).find("green lamp").size(), 1000U); }

}  // namespace
}  // namespace search
