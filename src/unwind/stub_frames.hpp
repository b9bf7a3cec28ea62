#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "unwind/unwind_table.hpp"

namespace caseprof::unwind {

// How far a stub has grown the stack during the instruction that holds `address`.
// Nothing outside the stubs, or for code other than what linkers and start files put there.
std::optional<int> bytes_pushed_by_stub(std::span<const SectionBytes> stubs, std::uint64_t address);

}  // namespace caseprof::unwind
