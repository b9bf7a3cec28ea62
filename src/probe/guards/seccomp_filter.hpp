#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <span>

namespace caseprof::probe {

enum class FilterVerdict : std::uint8_t { allows, refuses, may_harm };

// What a seccomp filter does to a system call, whatever its arguments. One that looks at them may harm.
FilterVerdict verdict_of(std::span<const sock_filter> filter, long number);

}  // namespace caseprof::probe
