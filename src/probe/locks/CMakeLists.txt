target_sources(caseprof_probe PRIVATE lock_events.cpp lock_hooks.cpp next_locks.cpp sleepers.cpp)
