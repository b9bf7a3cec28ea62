#pragma once

#include "wire/channel.hpp"

namespace caseprof::probe::python {

// Has the interpreter tell of every thread's calls while the recorder counts them, and no longer. `linked`
// may be null. Only with the GIL.
void follow_call_mode(wire::Channel* linked);

}  // namespace caseprof::probe::python
