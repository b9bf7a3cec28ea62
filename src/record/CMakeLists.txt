caseprof_component(record
  SOURCES
    address_space.cpp authors.cpp call_tree.cpp code_names.cpp cpu_samples.cpp module.cpp module_cache.cpp orphans.cpp
    process_table.cpp recording.cpp stack_namer.cpp workspace.cpp
    blocked/block_reader.cpp blocked/task_files.cpp blocked/thread_states.cpp blocked/system_calls.cpp
    locks/lock_ledger.cpp locks/locks.cpp
    perf/counting.cpp perf/event.cpp perf/ring.cpp perf/ring_set.cpp perf/sampler.cpp perf/stream.cpp
    probe/allocations.cpp probe/probe_stacks.cpp probe/process_code.cpp probe/site_table.cpp
    probe/spans.cpp probe/tsc_clock.cpp probe/unprobed_processes.cpp
    probe/call_counts.cpp probe/call_reader.cpp
    probe/doorbell.cpp probe/preload.cpp probe/probed_process.cpp probe/probes.cpp probe/shared_memory.cpp
    python/code_table.cpp python/interpreters.cpp python/launches.cpp python/own_sampler.cpp python/stack_weaver.cpp
    timed/loop_marks.cpp timed/timed_loop.cpp timed/timed_stretches.cpp
    probe/stand_downs.cpp probe/tick_lock.cpp probe/timer_sampler.cpp
  USES caseprof_process caseprof_profile caseprof_symbols caseprof_unwind)
add_subdirectory(trace)
target_include_directories(caseprof_record SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})

file(RELATIVE_PATH library_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(caseprof_record PRIVATE
  CASEPROF_LIBRARY_FROM_BIN="${library_from_bin}/$<TARGET_SONAME_FILE_NAME:caseprof>")

# The names of system calls, from the kernel's header.
separate_arguments(c_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
execute_process(COMMAND ${CMAKE_C_COMPILER} ${c_flags} -E -dM -include asm/unistd.h -x c /dev/null
  OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+ [0-9]+" system_calls "${macros}")
list(TRANSFORM system_calls REPLACE "^#define __NR_([^ ]+) +([0-9]+)$" "{\\2, \"\\1\"},")
list(JOIN system_calls "\n" system_calls)
file(CONFIGURE OUTPUT system_call_names.inc CONTENT "${system_calls}\n")
target_include_directories(caseprof_record PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
