#pragma once

namespace caseprof::wire {

struct CallState {};

}  // namespace caseprof::wire
