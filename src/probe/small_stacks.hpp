#pragma once

#include <pthread.h>

// The timer's signal frame goes on whichever stack its thread is using.
namespace caseprof::probe {

// The attributes to start a thread with: those given, or `copy` with a larger stack. If the program has laid
// out a small stack itself, the timers stop.
const pthread_attr_t* with_room_for_timer(const pthread_attr_t& given, pthread_attr_t& copy);

}  // namespace caseprof::probe
