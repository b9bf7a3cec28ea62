#include "text/safe_text.hpp"

#include <gtest/gtest.h>

#include "text/quantity.hpp"
#include "text/short_names.hpp"

namespace caseprof::formats {
namespace {

TEST(Text, InvalidUtf8IsReplacedWhereverItIs) {
  EXPECT_EQ(text::valid_utf8("größe"), "größe");
  EXPECT_EQ(text::valid_utf8("a\xffz"), "a\uFFFDz");
  EXPECT_EQ(text::valid_utf8("cut\xe2\x82"), "cut\uFFFD");
  EXPECT_EQ(text::valid_utf8("\xf0"), "\uFFFD");
}

TEST(Text, ControlCharactersAreSpelledOut) {
  EXPECT_EQ(text::printable("a\x1b[2J\n\x7f\u009b\uffff"), R"(a\x1b[2J\x0a\x7f\x9b\uffff)");
  EXPECT_EQ(text::escape_markup("<a b=\"&\">\t"), R"(&lt;a b=&quot;&amp;&quot;&gt;\x09)");
}

TEST(Text, ClippingCountsColumns) {
  EXPECT_EQ(text::clip("abcdef", 6), "abcdef");
  EXPECT_EQ(text::clip("abcdef", 4), "abc…");
  EXPECT_EQ(text::clip("日本語です", 6), "日本…");
  EXPECT_EQ(text::clip("abc", 0), "");
}

TEST(Quantity, UsesTheUnitThatReadsBest) {
  EXPECT_EQ(text::format_quantity(12'340'000, "nanoseconds"), "12.3 ms");
  EXPECT_EQ(text::format_quantity(999'900, "nanoseconds"), "1.00 ms");
  EXPECT_EQ(text::format_quantity(0.314, "nanoseconds"), "0.31 ns");
  EXPECT_EQ(text::format_quantity(4 << 20, "bytes"), "4.0 MiB");
  EXPECT_EQ(text::format_quantity(-1'204'000, "count"), "-1,204,000");
  EXPECT_EQ(text::format_quantity(0.25, "count"), "0.25");
}

TEST(Quantity, ASmallPartIsNeverRoundedAway) {
  EXPECT_EQ(text::format_share(3, 8), "37.5%");
  EXPECT_EQ(text::format_share(1, 1e6), "<0.1%");
  EXPECT_EQ(text::format_share(999'999, 1e6), "99.9%");
}

using Spellings = std::vector<std::string>;

TEST(ShortNames, DropOnePartAtATime) {
  EXPECT_EQ(text::spellings_of("void ns::Box<std::pair<int, int> >::put<char>(char const*) const"),
            (Spellings{"void ns::Box<std::pair<int, int> >::put<char>(char const*) const",
                       "ns::Box<std::pair<int, int> >::put<char>", "ns::Box::put", "Box::put", "put"}));
  EXPECT_EQ(text::fit_spelling(text::spellings_of("ns::Box::put(int)"), 9), "Box::put");
  EXPECT_EQ(text::fit_spelling(text::spellings_of("ns::compress(int)"), 5), "comp…");
}

TEST(ShortNames, LoseTheReturnTypeFirst) {
  EXPECT_EQ(
      text::spellings_of("std::back_insert_iterator<std::vector<int> > const& std::meet<int, long>(int)")
          .at(1),
      "std::meet<int, long>");
  EXPECT_EQ(text::spellings_of("Box<int> ns::operator+<int>(Box<int>)").at(1), "ns::operator+<int>");
  EXPECT_EQ(text::spellings_of("Box<int>::operator Other<int>() const").at(1),
            "Box<int>::operator Other<int>");
}

TEST(ShortNames, KeepWhatNamesTheFunction) {
  const std::pair<const char*, const char*> shortest[] = {
      {"std::ostream& ns::operator<< <int>(std::ostream&, Box<int> const&)", "operator<<"},
      {"Less<int>::operator()(int, int) const", "operator()"},
      {"Pointer<int>::operator->() const", "operator->"},
      {"operator new(unsigned long)", "operator new"},
      {"Name::operator std::string() const", "operator std::string"},
      {"(anonymous namespace)::spin(int) [clone .cold]", "spin"},
      {"ns::Table::size() const [clone .isra.0]", "size"},
      {"ns::name[abi:cxx11]()", "name"},
      {"LazyCompile:*parse /app/main.js:12", "LazyCompile:*parse /app/main.js:12"},
      {"py::load:/app/my file.py", "load:/app/my file.py"},
      {"unbalanced(<", "unbalanced(<"},
  };
  for (const auto& [name, expected] : shortest) EXPECT_EQ(text::spellings_of(name).back(), expected);
}

TEST(Text, EveryByteIsJudgedAlikeWhereverItStands) {
  for (int byte = 0; byte < 256; ++byte) {
    const std::string alone(1, static_cast<char>(byte));
    for (std::size_t place = 0; place < 17; ++place) {
      const auto placed = [place](const std::string& text) {
        return std::string(place, ' ').append(text).append(16 - place, '~');
      };
      ASSERT_EQ(text::printable(placed(alone)), placed(text::printable(alone))) << byte;
    }
  }
}

}  // namespace
}  // namespace caseprof::formats
