#pragma once

// The header of libtracefs 1.6 passes 0 for this function's enumeration, which C++ forbids. We never call it.
#define tracefs_hist_command(instance, hist, command) unused_hist_command(instance, hist)

extern "C" {
#include <kbuffer.h>
#include <tracefs.h>
}

#undef tracefs_hist_command
