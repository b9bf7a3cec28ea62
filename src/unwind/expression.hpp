#pragma once

#include <cstdint>
#include <optional>

#include "unwind/byte_reader.hpp"
#include "unwind/outcome.hpp"

namespace caseprof::unwind {

// Evaluates a DWARF expression, with `initial` already pushed. The stack copy is the only memory it can read.
Outcome evaluate(Bytes expression, const Registers& registers, StackCopy stack,
                 std::optional<std::uint64_t> initial = std::nullopt);

}  // namespace caseprof::unwind
