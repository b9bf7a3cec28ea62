file(GLOB wrappers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/suites/*/counted/*.cpp)
caseprof_preloaded(counting_hooks shared_runs.cpp stretches.cpp ${wrappers})
target_include_directories(caseprof_counting_hooks SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIR})
set_target_properties(caseprof_counting_hooks PROPERTIES OUTPUT_NAME caseprof-counting)
