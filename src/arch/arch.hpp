#pragma once

// All that general code knows of the CPU. It needs nothing but libc's headers, so the probe can use it too.
#if defined(CASEPROF_UNWIND_AARCH64)  // the unwinder alone, for its tests on another CPU
#include "arch/aarch64/registers.hpp"
#elif defined(__aarch64__)
#include "arch/aarch64/branches.hpp"
#include "arch/aarch64/conditions.hpp"
#include "arch/aarch64/machine.hpp"
#include "arch/aarch64/perf_registers.hpp"
#include "arch/aarch64/registers.hpp"
#include "arch/aarch64/signals.hpp"
#elif defined(__x86_64__)
#include "arch/x86_64/branches.hpp"
#include "arch/x86_64/conditions.hpp"
#include "arch/x86_64/machine.hpp"
#include "arch/x86_64/perf_registers.hpp"
#include "arch/x86_64/registers.hpp"
#include "arch/x86_64/signals.hpp"
#endif
#include "arch/signal_action.hpp"
