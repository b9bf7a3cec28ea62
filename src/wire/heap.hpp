#pragma once

namespace caseprof::wire {

struct HeapState {};

}  // namespace caseprof::wire
