#pragma once

#include <cstdint>

namespace caseprof::wire {

// Where the gate library reports, in the form of `recorder_variable`.
inline constexpr const char* gate_variable = "CASEPROF_INTERNAL_GATE";

// Lets the program go on, and says whether the programs that it executes must stop at the gate too.
enum class GateAnswer : std::uint8_t { stay, leave };

}  // namespace caseprof::wire
