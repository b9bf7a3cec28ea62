#pragma once

#include <cstdint>

#include "probe/link.hpp"

// Stamps spans and hands them to the recorder. Async-signal-safe, allocates nothing and leaves errno alone.
namespace caseprof::probe {

// The number by which events name a place in the source; zero if there is no room for more.
std::uint32_t add_span_site(wire::SpanState& spans, const char* name, const char* file, std::uint32_t line);

// Begins a span or sets a mark, at a site that this link has added. Gives the bits of its wire::SpanId, or
// zero if it was counted as missed.
std::uint64_t open_span(wire::Channel& linked, std::uint32_t site, wire::SpanId::Kind kind);
void close_span(wire::Channel& linked, wire::SpanId id);

}  // namespace caseprof::probe
