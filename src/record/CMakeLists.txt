caseprof_component(record
  SOURCES
    address_space.cpp call_tree.cpp cpu_samples.cpp module.cpp module_cache.cpp process_table.cpp recording.cpp
    stack_namer.cpp workspace.cpp
    perf/event.cpp perf/ring.cpp perf/ring_set.cpp perf/sampler.cpp perf/stream.cpp
  USES caseprof_os caseprof_profile caseprof_symbols caseprof_unwind)
