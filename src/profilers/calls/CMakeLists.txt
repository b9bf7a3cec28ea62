target_sources(caseprof_profilers PRIVATE call_tables.cpp calls_profiler.cpp)
