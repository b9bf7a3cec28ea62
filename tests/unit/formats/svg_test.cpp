#include "formats/svg.hpp"

#include <gtest/gtest.h>

#include "formats/flame_tree.hpp"

namespace caseprof::formats {
namespace {

class FlameGraph : public testing::Test {
 protected:
  void add(std::initializer_list<std::string_view> names, std::int64_t value) {
    auto stack = profile::StackId::empty;
    for (const std::string_view name : names) stack = data.push(stack, name);
    data.add({stack}, {value});
  }
  bool shows(std::string_view markup) const {
    return write_svg(data, "a <title>").find(markup) != std::string::npos;
  }

  profile::Profile data{{profile::Metric{"cpu", "nanoseconds"}}};
};

TEST_F(FlameGraph, MergesByNameAndOrdersCallees) {
  add({"main", "sort", "swap"}, 30);
  add({"main", "load"}, 60);
  add({"main"}, 6);
  add({"[unsampled]"}, 4);
  const auto other_sort =
      data.intern(profile::Frame{data.intern(profile::Function{"sort", "other.cpp"}), 7, true});
  data.add({data.push(data.push(profile::StackId::empty, "main"), other_sort)}, {5});

  const FlameTree tree = build_flame_tree(data, 0);
  std::string listing;
  for (const FlameTree::Box& box : tree.boxes) {
    listing +=
        std::string(box.depth, '.') + std::string(tree.names[box.name].text) + (box.inlined ? "*" : "");
    for (const auto number : {box.total, box.self}) listing += ' ' + std::to_string(number);
    listing += '\n';
  }
  EXPECT_EQ(listing, "all 105 0\n.[unsampled] 4 4\n.main 101 6\n..load 60 60\n..sort 35 5\n...swap 30 30\n");
}

TEST_F(FlameGraph, CalleesStartWithTheirCallerAndFollowEachOther) {
  add({"a", "deep", "deeper"}, 1);
  add({"a"}, 1);
  add({"b", "first"}, 1);
  add({"b", "second"}, 1);
  EXPECT_TRUE(shows(R"(<title>first (1.00 ns, 25.0%; self 1.00 ns)</title><rect x="588.00" y="36")"));
  EXPECT_TRUE(shows(R"(<title>second (1.00 ns, 25.0%; self 1.00 ns)</title><rect x="882.00" y="36")"));
}

TEST_F(FlameGraph, IsDrawnWithoutScriptsInRealUnits) {
  add({"main", "a"}, 30'000'000);
  add({"main", "b"}, 10'000'000);
  data.notes = {"40 samples & none lost."};
  EXPECT_TRUE(
      shows(R"(<title>b (10.0 ms, 25.0%; self 10.0 ms)</title><rect x="882.00" y="36" width="294.00")"));
  EXPECT_TRUE(shows(">40 samples &amp; none lost.<"));
}

TEST_F(FlameGraph, NarrowBoxesAreNotDrawnButKeepTheirPlaceAndData) {
  for (int index = 0; index < 5000; ++index) add({"narrow" + std::to_string(index)}, 1);
  add({"wide"}, 5000);
  EXPECT_FALSE(shows("<title>narrow"));
  EXPECT_TRUE(shows("\tnarrow4999\n"));
  EXPECT_TRUE(shows(R"(<rect x="588.00" y="18" width="588.00")"));
}

TEST_F(FlameGraph, LongNamesTakeLittleRoom) {
  const std::string type = "std::map<std::basic_string<char>, std::vector<std::basic_string<char>>>";
  const std::string rest = "<" + type + ", " + type + ">(" + type + ")";
  for (int index = 0; index < 100; ++index) add({"sort" + std::to_string(index).append(rest)}, 1);
  EXPECT_TRUE(shows("<title>sort99"));
  EXPECT_FALSE(shows("basic_string"));
  EXPECT_LT(write_svg(data, "").size(), 35'000U);
}

TEST_F(FlameGraph, NamesStayText) {
  add({"</text><script>&\x01\xff]]>"}, 1);
  EXPECT_TRUE(shows("&lt;/text&gt;&lt;script&gt;&amp;\\x01\uFFFD]]&gt;"));
  EXPECT_TRUE(shows("a &lt;title&gt;"));
  EXPECT_FALSE(shows("\x01"));
  EXPECT_FALSE(shows("\xff"));
}

TEST_F(FlameGraph, DepthIsUnlimited) {
  auto stack = profile::StackId::empty;
  const auto frame = data.intern(profile::Frame{data.intern(profile::Function{"recurse"})});
  for (int depth = 0; depth < 100'000; ++depth) stack = data.push(stack, frame);
  data.add({stack}, {1});
  EXPECT_TRUE(shows(R"(y="1800000")"));
  const std::string root = ">0 0 0 1\n";
  std::string lines = root;
  for (int depth = 0; depth < 100'000; ++depth) lines += "1 0\n";
  // A search for so long a text takes minutes under ThreadSanitizer, which checks all of it at each attempt.
  const std::string svg = write_svg(data, "");
  EXPECT_TRUE(svg.substr(svg.rfind(root)).starts_with(lines + "</metadata>"));
}

TEST_F(FlameGraph, SaysWhatItDoesNotShow) {
  EXPECT_TRUE(shows("This profile is empty"));
  add({"grew"}, 5);
  add({"shrank"}, -5);
  EXPECT_FALSE(shows("This profile is empty"));
  EXPECT_TRUE(shows("negative values are left out"));
}

}  // namespace
}  // namespace caseprof::formats
