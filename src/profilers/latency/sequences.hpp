#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/distribution.hpp"
#include "record/probe/spans.hpp"

namespace caseprof::profilers {

// One line of a sequence: the runs of one site under one parent. How often a loop turned is no part of it, or
// else nearly every outermost span would have a sequence of its own.
struct Step {
  enum Trait : std::uint16_t {
    mark = 1,
    repeated = 2,    // within one run of its parent
    unfinished = 4,  // in some of its runs
    cut = 8,         // some of its inner steps are not listed
  };

  record::SpanSiteId site{};
  std::uint16_t depth = 0;
  std::uint16_t traits = 0;

  bool is(Trait trait) const { return (traits & trait) != 0; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied "!= 0" for a pointer test
  auto operator<=>(const Step&) const = default;
};

// Every run has an offset. Marks and unfinished runs have nothing else.
struct StepTimes {
  analysis::Distribution total;
  analysis::Distribution self;
  analysis::Distribution offset;

  void absorb(const StepTimes& other);
};

// The outermost spans, grouped by their steps. A parent comes before its inner steps.
class Sequences {
 public:
  using Steps = std::vector<Step>;
  using Sequence = std::pair<const Steps, std::vector<StepTimes>>;
  static constexpr std::size_t longest = 256;
  static constexpr std::size_t most_steps = 4096;  // of all sequences

  // Once there is no room for new steps, this is a sequence of the outermost step alone, marked as cut.
  Sequence& find_or_add(const Steps& steps);
  void absorb(const Steps& steps, const std::vector<StepTimes>& times);
  void absorb(const Sequences& other);

  static std::uint64_t count_of(const Sequence& sequence) { return sequence.second.front().offset.count(); }
  std::vector<const Sequence*> most_frequent_first() const;

 private:
  std::map<Steps, std::vector<StepTimes>> sequences_;
  std::size_t step_count_ = 0;
};

}  // namespace caseprof::profilers
