caseprof_component(profilers
  SOURCES probe_gaps.cpp registry.cpp sample_gaps.cpp stack_totals.cpp stored_totals.cpp truncations.cpp
  USES caseprof_analysis caseprof_counting caseprof_formats caseprof_results)
caseprof_table(caseprof_profilers profilers ProfilerKind profiler_kind cpu wall heap calls latency ftrace counters
  instructions locks)
target_link_libraries(caseprof_profilers PRIVATE nlohmann_json::nlohmann_json PkgConfig::DECOMPRESSORS PkgConfig::RE2)
