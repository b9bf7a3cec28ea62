file(GLOB wrappers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/suites/*/counted/*.cpp)
add_library(caseprof_counting_hooks MODULE shared_runs.cpp stretches.cpp ${wrappers})
target_link_libraries(caseprof_counting_hooks PRIVATE caseprof_in_process ${CMAKE_DL_LIBS})
target_include_directories(caseprof_counting_hooks SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIR})
target_link_options(caseprof_counting_hooks PRIVATE -fno-sanitize=all LINKER:--as-needed,--no-undefined,-z,now)
set_target_properties(caseprof_counting_hooks PROPERTIES
  OUTPUT_NAME caseprof-counting
  UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}/caseprof)
