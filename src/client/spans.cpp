#include <atomic>
#include <bit>

#include "caseprof/caseprof.h"
#include "probe/spans/span_writer.hpp"

namespace caseprof::client {
namespace {

bool wants_spans(const wire::Channel* linked) {
  return linked != nullptr && linked->spans.mode.load(std::memory_order_relaxed) != wire::SpanState::off;
}

// Kept apart, so that a span which is off saves no registers.
[[gnu::noinline]] caseprof_span open_at_site(caseprof_site* site, wire::SpanId::Kind kind) {
  wire::Channel* linked = probe::channel();
  if (!wants_spans(linked) || site == nullptr) return 0;
  // The link's generation above the site's number. Threads that race each add the site, which does no harm.
  const std::atomic_ref state(site->state);
  std::uint64_t known = state.load(std::memory_order_acquire);
  if (known >> 32 != probe::link_state.generation) [[unlikely]] {
    wire::SpanState* spans = probe::map_spans(*linked);
    if (spans == nullptr) return 0;
    known = std::uint64_t{probe::link_state.generation} << 32 |
            probe::add_span_site(*spans, site->name != nullptr ? site->name : "",
                                 site->file != nullptr ? site->file : "", site->line);
    state.store(known, std::memory_order_release);
  }
  if (const auto number = static_cast<std::uint32_t>(known)) return probe::open_span(*linked, number, kind);
  ++linked->spans.missed_for_sites;
  return 0;
}

caseprof_span open_if_wanted(caseprof_site* site, wire::SpanId::Kind kind) {
  // Shaped so that no branch is taken while spans are off, with a recorder or without.
  static constinit const std::atomic mode_when_alone = wire::SpanState::off;
  const bool may_yet_link =
      probe::link_state.phase.load(std::memory_order_acquire) >= probe::LinkPhase::untried;
  const wire::Channel* linked = probe::link_state.channel.load(std::memory_order_acquire);
  const auto* mode = linked != nullptr ? &linked->spans.mode : &mode_when_alone;
  if (may_yet_link || mode->load(std::memory_order_relaxed) != wire::SpanState::off) [[unlikely]]
    return open_at_site(site, kind);
  return 0;
}

}  // namespace
}  // namespace caseprof::client

caseprof_span caseprof_span_begin(caseprof_site* site) {
  return caseprof::client::open_if_wanted(site, caseprof::wire::SpanId::begin);
}

void caseprof_span_end(caseprof_span span) {
  if (span == 0) return;
  caseprof::wire::Channel* linked = caseprof::probe::link_state.channel.load(std::memory_order_acquire);
  if (caseprof::client::wants_spans(linked))
    caseprof::probe::close_span(*linked, std::bit_cast<caseprof::wire::SpanId>(span));
}

void caseprof_mark(caseprof_site* site) {
  caseprof::client::open_if_wanted(site, caseprof::wire::SpanId::mark);
}
