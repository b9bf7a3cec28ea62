# Runs inside the tested process, so it needs nothing but libc and exports only what it means to.
add_library(caseprof_in_process INTERFACE)
target_link_libraries(caseprof_in_process INTERFACE caseprof_settings)
target_compile_options(caseprof_in_process INTERFACE
  -O2 -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -fno-exceptions -fno-rtti -fno-threadsafe-statics
  -fasynchronous-unwind-tables -ftls-model=initial-exec -fno-plt ${caseprof_probe_options} -fno-sanitize=all -U_FORTIFY_SOURCE)

add_library(caseprof_probe OBJECT
  captured_stack.cpp dlclose_hook.cpp heap_events.cpp malloc_hooks.cpp next_functions.cpp operator_hooks.cpp
  late_hooks.cpp loaded_symbols.cpp user_clock.cpp stack_extent.cpp vdso_clock.cpp
  clock_hooks.cpp masked_waits.cpp small_stacks.cpp thread_hooks.cpp thread_timers.cpp timer_signal.cpp
  memory_limits.cpp raw_calls.cpp stand_down.cpp tracing.cpp
  fork_wiping.cpp link.cpp messages.cpp ${caseprof_arch}/makecontext_hook.cpp ${caseprof_arch}/memory_functions.cpp)
target_link_libraries(caseprof_probe PRIVATE caseprof_in_process caseprof_guards)
set_target_properties(caseprof_probe PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
add_subdirectory(calls)
add_subdirectory(guards)
add_subdirectory(locks)
add_subdirectory(python)
add_subdirectory(spans)
