target_sources(caseprof_profilers PRIVATE event_pages.cpp event_tally.cpp ftrace_profiler.cpp trace_file.cpp trace_totals.cpp)
target_link_libraries(caseprof_profilers PRIVATE PkgConfig::DECOMPRESSORS)
