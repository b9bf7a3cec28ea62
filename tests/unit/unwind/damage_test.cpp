#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "support.hpp"

namespace caseprof::unwind::testing {
namespace {

void expect_frames_in_their_ranges(const OwnModules& own, const Walk& walk) {
  for (const WalkedFrame frame : walk.frames) {
    ASSERT_LT(frame.range, own.ranges.size());
    ASSERT_GE(frame.address, own.ranges[frame.range].start);
    ASSERT_LT(frame.address, own.ranges[frame.range].end);
  }
}

void corrupt(std::vector<std::byte>& bytes, std::size_t count, std::mt19937& random) {
  for (; count > 0; --count) bytes[random() % bytes.size()] = static_cast<std::byte>(random());
  if (random() % 8 == 0) bytes.resize(random() % bytes.size());
  bytes.shrink_to_fit();  // so that a sanitizer sees any read past the end
}

TEST(Damage, AShortCopyGivesTheInnerFramesAndSaysSo) {
  const Subject subject("optimised");
  subject.recurse(10, capture_in_signal_handler);
  const OwnModules own;
  const Addresses whole = addresses_of(walk_of(own.ranges, captured));
  RuleCache cache;
  Walk walk;
  for (std::size_t size = 0; size <= captured.bytes.size(); size += 3) {
    unwind(own.ranges, captured.registers, {captured.stack().start, captured.stack().bytes.first(size)},
           cache, walk);
    ASSERT_LE(walk.frames.size(), whole.size());
    ASSERT_EQ(addresses_of(walk), Addresses(whole.begin(), whole.begin() + walk.frames.size()));
    ASSERT_EQ(walk.end, walk.frames.size() == whole.size() ? WalkEnd::reached_root : WalkEnd::copy_exhausted)
        << size;
  }
}

TEST(Damage, ALeafOutsideAllCodeGivesNoFrames) {
  capture();
  captured.registers.set(rip, 16);
  const Walk walk = walk_of(OwnModules().ranges, captured);
  EXPECT_TRUE(walk.frames.empty());
  EXPECT_EQ(walk.end, WalkEnd::no_unwind_info);
}

TEST(Damage, CorruptStacksStayWithinTheModules) {
  capture_in_signal_handler();
  const OwnModules own;
  std::mt19937 random(1);
  std::set<WalkEnd> ends;
  for (int round = 0; round < 500; ++round) {
    Snapshot snapshot = captured;
    corrupt(snapshot.bytes, 50, random);
    const Walk walk = walk_of(own.ranges, snapshot);
    expect_frames_in_their_ranges(own, walk);
    ends.insert(walk.end);
  }
  EXPECT_TRUE(ends.contains(WalkEnd::no_unwind_info) && ends.contains(WalkEnd::copy_exhausted));
}

TEST(Damage, CorruptSectionsStayWithinTheModules) {
  const Subject subject("optimised");
  subject.recurse(5, capture);
  OwnModules own;
  const std::uint32_t index = walk_of(own.ranges, captured).frames.at(2).range;
  const CodeRange& range = own.ranges[index];
  std::mt19937 random(2);
  std::set<WalkEnd> ends;
  RuleCache cache;
  Walk walk;
  for (int round = 0; round < 2000; ++round) {
    ModuleSections sections = own.sections[index];
    corrupt(sections.eh_frame.bytes, 1 + random() % 30, random);
    corrupt(sections.eh_frame_hdr.bytes, random() % 4, random);
    for (SectionBytes& stub : sections.stubs) corrupt(stub.bytes, random() % 4, random);
    own.tables[index] = UnwindTable(sections);
    for (int leaf = 0; leaf < 20; ++leaf) {
      Registers registers = captured.registers;
      if (leaf > 0) registers.set(rip, range.start + random() % (range.end - range.start));
      unwind(own.ranges, registers, captured.stack(), cache, walk);
      expect_frames_in_their_ranges(own, walk);
      if (leaf == 0) ends.insert(walk.end);
    }
  }
  // Also shows that the cache never mistook a table for the one that was at its address before.
  EXPECT_TRUE(ends.contains(WalkEnd::reached_root) && ends.contains(WalkEnd::no_unwind_info));
}

}  // namespace
}  // namespace caseprof::unwind::testing
