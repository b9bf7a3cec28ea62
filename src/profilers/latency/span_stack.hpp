#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "profilers/latency/span_totals.hpp"

namespace caseprof::profilers {

// One thread's open spans, and the steps of its outermost one. Those join a sequence when that one ends.
class SpanStack {
 public:
  static constexpr std::size_t deepest = 65'536;

  // `starts_late` if the thread may have had spans open before the first event.
  SpanStack(SpanTotals& totals, profile::ThreadId thread, bool starts_late)
      : totals_(totals), thread_(thread), starts_late_(starts_late) {}

  void add(const record::SpanEvent& event);
  // Whether the span, which another thread has ended, was one of these.
  bool give_up(const record::SpanEvent& end);
  void give_up_all(Mismatch reason);

 private:
  using Place = std::uint16_t;  // in `drafts_`
  static constexpr Place unlisted = 0xffff;

  struct Run {
    std::uint64_t offset_ns = 0;
    std::uint64_t total_ns = 0;
    std::uint64_t self_ns = 0;
    bool is_timed = false;

    void add_to(StepTimes& times) const;
  };
  // Most steps run once, and need no distribution of their own.
  struct Draft {
    Step step;
    Place parent = unlisted;
    Place first_child = unlisted;
    Place next_sibling = unlisted;
    std::uint32_t runs_begun = 0;
    std::uint32_t last_run_of_parent = 0;
    bool has_run = false;
    Run first_run;
    std::unique_ptr<StepTimes> later_runs;
  };
  struct OpenSpan {
    wire::SpanId id;
    std::int64_t start_ns;
    std::uint64_t inner_ns;
    record::SpanSiteId site;
    std::uint32_t place_in_timeline;
    Place draft;
    bool is_given_up;
  };

  void begin(const record::SpanEvent& event);
  void end(const record::SpanEvent& event);
  void mark(const record::SpanEvent& event);
  Place draft_for(record::SpanSiteId site, std::uint16_t traits);
  OpenSpan* find_open(wire::SpanId id);
  void give_up_innermost(Mismatch reason);
  void close_innermost();
  void close_given_up();
  void add_run(Place place, const Run& run);
  void finish_sequence();

  SpanTotals& totals_;
  profile::ThreadId thread_;
  bool starts_late_;
  std::int64_t now_ns_ = 0;
  std::uint64_t spans_begun_ = 0;
  std::uint32_t last_serial_ = 0;
  std::vector<OpenSpan> open_;
  std::vector<Draft> drafts_;
  // Kept for their memory, and because the next sequence is most often the same.
  Sequences::Steps steps_;
  std::vector<Place> order_;
  Sequences::Sequence* last_sequence_ = nullptr;
};

}  // namespace caseprof::profilers
