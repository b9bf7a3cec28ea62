caseprof_component(profilers
  SOURCES probe_gaps.cpp registry.cpp sample_gaps.cpp stack_totals.cpp stored_totals.cpp truncations.cpp cpu/cpu_profiler.cpp
    heap/block_map.cpp heap/coverage.cpp heap/heap_profiler.cpp heap/heap_totals.cpp
    wall/thread_ledger.cpp wall/wall_profiler.cpp
  USES caseprof_analysis caseprof_record caseprof_formats caseprof_results)
foreach(folder calls counters ftrace latency)
  add_subdirectory(${folder})
endforeach()
