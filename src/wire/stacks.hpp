#pragma once

namespace caseprof::wire {

struct StackState {};

}  // namespace caseprof::wire
