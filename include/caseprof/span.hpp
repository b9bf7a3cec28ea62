// CASEPROF_SPAN("name"): the rest of the scope is a step for the latency profiler. The name is a constant.
#pragma once

#include "caseprof/caseprof.h"

#ifdef CASEPROF_DISABLE

#define CASEPROF_SPAN(name) static_cast<void>(sizeof(name))

#else

namespace caseprof::detail {

// Its members are in neither a stack nor a count of calls, at any level of optimization.
class ScopedSpan {
 public:
  [[gnu::always_inline, gnu::no_instrument_function]] explicit ScopedSpan(caseprof_site& site) noexcept
      : span_(caseprof_span_begin(&site)) {}
  ScopedSpan(const ScopedSpan&) = delete;
  ScopedSpan& operator=(const ScopedSpan&) = delete;
  [[gnu::always_inline, gnu::no_instrument_function]] ~ScopedSpan() {
    if (span_ != 0) caseprof_span_end(span_);
  }

 private:
  caseprof_span span_;
};

}  // namespace caseprof::detail

#define CASEPROF_DETAIL_SPAN_NUMBERED(name, number)          \
  CASEPROF_DETAIL_SITE(caseprof_detail_site_##number, name); \
  const ::caseprof::detail::ScopedSpan caseprof_detail_span_##number(caseprof_detail_site_##number)
#define CASEPROF_DETAIL_SPAN(name, number) CASEPROF_DETAIL_SPAN_NUMBERED(name, number)
#define CASEPROF_SPAN(name) CASEPROF_DETAIL_SPAN(name, __COUNTER__)

#endif
