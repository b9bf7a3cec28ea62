#include "profilers/latency/span_stack.hpp"

#include <algorithm>

// The program waits if this is slower than its spans. Hence records are filled in place, member by member:
// the processor stalls on copying one that it has just built.
namespace caseprof::profilers {

void SpanStack::Run::add_to(StepTimes& times) const {
  times.offset.add(offset_ns);
  if (!is_timed) return;
  times.total.add(total_ns);
  times.self.add(self_ns);
}

void SpanStack::add_run(Place place, const Run& run) {
  if (place == unlisted) return;
  Draft& draft = drafts_[place];
  if (!std::exchange(draft.has_run, true)) {
    draft.first_run = run;
    return;
  }
  if (!draft.later_runs) draft.later_runs = std::make_unique<StepTimes>();
  run.add_to(*draft.later_runs);
}

[[gnu::flatten]] void SpanStack::add(const record::SpanEvent& event) {
  // Ticks that were converted at different moments can disagree by a few nanoseconds.
  now_ns_ = std::max(now_ns_, event.time_ns);
  if (event.id.kind == wire::SpanId::begin) return begin(event);
  if (event.id.kind == wire::SpanId::mark) return mark(event);
  end(event);
}

void SpanStack::begin(const record::SpanEvent& event) {
  if (open_.size() == deepest) give_up_all(Mismatch::too_deep);
  ++totals_.spans;
  ++spans_begun_;
  last_serial_ = event.id.serial;
  const Place draft = draft_for(event.site, 0);
  OpenSpan& span = open_.emplace_back();
  span.id = event.id;
  span.start_ns = now_ns_;
  span.site = event.site;
  span.place_in_timeline = totals_.timeline.add(event.site, thread_, now_ns_, Timeline::Shape::unfinished);
  span.draft = draft;
}

void SpanStack::mark(const record::SpanEvent& event) {
  ++totals_.marks;
  totals_.timeline.add(event.site, thread_, now_ns_, Timeline::Shape::mark);
  const std::uint64_t offset_ns = open_.empty() ? 0 : now_ns_ - open_.front().start_ns;
  add_run(draft_for(event.site, Step::mark), {offset_ns});
  if (open_.empty()) finish_sequence();
}

void SpanStack::end(const record::SpanEvent& event) {
  const OpenSpan* span = find_open(event.id);
  if (span == nullptr) {
    const std::uint32_t begun_since =
        (last_serial_ - static_cast<std::uint32_t>(event.id.serial)) % (1U << wire::SpanId::serial_bits);
    const bool is_older = starts_late_ && begun_since >= spans_begun_;
    ++totals_.mismatches[{is_older ? Mismatch::begun_before_section : Mismatch::not_open, event.site}];
    return;
  }
  while (span != &open_.back()) give_up_innermost(Mismatch::open_at_parent_end);
  close_innermost();
  close_given_up();
}

bool SpanStack::give_up(const record::SpanEvent& end) {
  OpenSpan* span = find_open(end.id);
  if (span == nullptr) return false;
  span->is_given_up = true;
  close_given_up();
  return true;
}

void SpanStack::give_up_all(Mismatch reason) {
  while (!open_.empty()) give_up_innermost(reason);
}

SpanStack::OpenSpan* SpanStack::find_open(wire::SpanId id) {
  const auto found = std::find_if(open_.rbegin(), open_.rend(), [id](const OpenSpan& span) {
    return span.id.serial == id.serial && span.id.thread == id.thread && !span.is_given_up;
  });
  return found == open_.rend() ? nullptr : &*found;
}

void SpanStack::give_up_innermost(Mismatch reason) {
  OpenSpan& span = open_.back();
  if (!std::exchange(span.is_given_up, true)) ++totals_.mismatches[{reason, span.site}];
  close_innermost();
}

void SpanStack::close_given_up() {
  while (!open_.empty() && open_.back().is_given_up) close_innermost();
}

void SpanStack::close_innermost() {
  const OpenSpan& span = open_.back();
  const bool is_timed = !span.is_given_up;
  const std::uint64_t total_ns = now_ns_ - span.start_ns;
  const std::uint64_t offset_ns = span.start_ns - open_.front().start_ns;
  totals_.timeline.finish(span.place_in_timeline, now_ns_,
                          is_timed ? Timeline::Shape::span : Timeline::Shape::unfinished);
  add_run(span.draft, {offset_ns, total_ns, total_ns - span.inner_ns, is_timed});
  if (!is_timed && span.draft != unlisted) drafts_[span.draft].step.traits |= Step::unfinished;
  // Of an unfinished span, only the time of its finished steps is known not to be its parent's own.
  const std::uint64_t known_ns = is_timed ? total_ns : span.inner_ns;
  open_.pop_back();
  if (open_.empty()) return finish_sequence();
  open_.back().inner_ns += known_ns;
}

SpanStack::Place SpanStack::draft_for(record::SpanSiteId site, std::uint16_t traits) {
  const auto added = static_cast<Place>(drafts_.size());
  const auto add_draft = [&](Place parent, std::uint32_t run_of_parent) {
    Draft& draft = drafts_.emplace_back();
    draft.step.site = site;
    draft.step.depth = static_cast<std::uint16_t>(open_.size());
    draft.step.traits = traits;
    draft.parent = parent;
    draft.last_run_of_parent = run_of_parent;
    return added;
  };
  if (open_.empty()) return add_draft(unlisted, 0);
  const Place parent = open_.back().draft;
  if (parent == unlisted) return unlisted;
  const std::uint32_t run_of_parent = drafts_[parent].runs_begun;
  Place* link = &drafts_[parent].first_child;
  for (; *link != unlisted; link = &drafts_[*link].next_sibling) {
    Draft& known = drafts_[*link];
    if (known.step.site != site || (known.step.traits & Step::mark) != traits) continue;
    if (std::exchange(known.last_run_of_parent, run_of_parent) == run_of_parent)
      known.step.traits |= Step::repeated;
    ++known.runs_begun;
    return *link;
  }
  if (added == Sequences::longest) {
    drafts_[parent].step.traits |= Step::cut;
    return unlisted;
  }
  *link = added;
  return add_draft(parent, run_of_parent);
}

void SpanStack::finish_sequence() {
  steps_.clear();
  order_.clear();
  for (Place place = 0; place != unlisted;) {
    steps_.push_back(drafts_[place].step);
    order_.push_back(place);
    Place next = drafts_[place].first_child;
    for (; next == unlisted && place != unlisted; place = drafts_[place].parent)
      next = drafts_[place].next_sibling;
    place = next;
  }
  if (last_sequence_ == nullptr || last_sequence_->first != steps_)
    last_sequence_ = &totals_.sequences.find_or_add(steps_);
  std::vector<StepTimes>& times = last_sequence_->second;
  for (std::size_t index = 0; index < times.size(); ++index) {
    const Draft& draft = drafts_[order_[index]];
    draft.first_run.add_to(times[index]);
    if (draft.later_runs) times[index].absorb(*draft.later_runs);
  }
  drafts_.clear();
}

}  // namespace caseprof::profilers
