#pragma once

#include <string>
#include <string_view>

#include "doctor/checks.hpp"
#include "doctor/trials.hpp"

// Which of the kernel's guards made a trial fail, and what lifts it.
namespace caseprof::doctor {

// "kernel.kptr_restrict is 1", for "kernel/kptr_restrict".
std::string sysctl_text(std::string_view name);

// For an event that ordinary users get up to that level of kernel.perf_event_paranoid.
Finding perf_obstacle(int failure, int highest_level);
Finding reading_obstacle(int failure, Reader reader);

}  // namespace caseprof::doctor
