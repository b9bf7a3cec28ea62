#pragma once

#include <string_view>

#include "wire/stand_down.hpp"

// What the guards ask of the library that holds them: the probe, the gate or the cutter.
namespace caseprof::probe::host {

// How the library's file name begins.
std::string_view library_name();

// As does a child of vfork, whose state is also its parent's.
bool borrows_memory();

// These come before the program restricts itself. From then on the library makes no system call for which
// `allows` is false; it does not read the cycle counter.
void restrict_to(bool (*allows)(long number));
void give_up_cycle_counter();

// The program is about to be executed without the library.
void report_left_out(wire::Hazard hazard, std::string_view program);

// For the calls of libc's `syscall` that are no concern of the guards.
long other_system_call(long number, long a, long b, long c, long d, long e, long f);

}  // namespace caseprof::probe::host
