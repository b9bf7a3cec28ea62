caseprof_component(record
  SOURCES
    address_space.cpp call_tree.cpp cpu_samples.cpp module.cpp module_cache.cpp process_table.cpp recording.cpp
    stack_namer.cpp workspace.cpp
    perf/event.cpp perf/ring.cpp perf/ring_set.cpp perf/sampler.cpp perf/stream.cpp
    probe/allocations.cpp probe/probe_stacks.cpp probe/process_code.cpp probe/site_table.cpp
    probe/unprobed_processes.cpp
    probe/doorbell.cpp probe/preload.cpp probe/probed_process.cpp probe/probes.cpp
  USES caseprof_os caseprof_profile caseprof_symbols caseprof_unwind)

file(RELATIVE_PATH library_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(caseprof_record PRIVATE
  CASEPROF_LIBRARY_FROM_BIN="${library_from_bin}/$<TARGET_SONAME_FILE_NAME:caseprof>")
