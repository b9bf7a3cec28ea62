#pragma once

namespace caseprof::wire {

struct SpanState {};

}  // namespace caseprof::wire
