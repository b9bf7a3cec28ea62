caseprof_component(profilers
  SOURCES registry.cpp stack_totals.cpp cpu/cpu_profiler.cpp
  USES caseprof_record caseprof_formats)
