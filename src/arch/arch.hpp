#pragma once

// All that general code knows of the CPU. It needs nothing but libc's headers, so the probe can use it too.
#if defined(__x86_64__)
#include "arch/x86_64/branches.hpp"
#include "arch/x86_64/conditions.hpp"
#include "arch/x86_64/machine.hpp"
#include "arch/x86_64/perf_registers.hpp"
#include "arch/x86_64/registers.hpp"
#include "arch/x86_64/signals.hpp"
#endif
