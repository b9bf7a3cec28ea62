add_executable(unwind_benchmark unwind_benchmark.cpp)
target_link_libraries(unwind_benchmark PRIVATE unwind_own_process)
add_subdirectory(programs)

# What the benchmarks need, without the tests.
get_directory_property(programs DIRECTORY programs BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM programs large_unit)
add_custom_target(measured)
add_dependencies(measured caseprof_cli unwind_benchmark sampler_split behaviour_deny ${programs})
