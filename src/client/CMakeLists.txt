# One library is both what programs link and what `caseprof run` preloads, so a process has one probe.
add_library(caseprof SHARED application.cpp cuts.cpp helper.cpp read_back.cpp sections.cpp spans.cpp switches.cpp
  trouble.cpp $<TARGET_OBJECTS:caseprof_probe>)
add_library(caseprof::caseprof ALIAS caseprof)
target_link_libraries(caseprof PRIVATE caseprof_in_process Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(caseprof PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
file(RELATIVE_PATH bin_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(caseprof PRIVATE CASEPROF_EXECUTABLE_FROM_LIB="${bin_from_lib}/caseprof")
# Bound at once, so that no hook ever enters the loader; never unloaded, as other code holds its hooks.
target_link_options(caseprof PRIVATE -fno-sanitize=all LINKER:--as-needed,--no-undefined,-z,now,-z,nodelete
  LINKER:--version-script=${caseprof_arch}/versions.map)
set_target_properties(caseprof PROPERTIES
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}
  UNITY_BUILD_BATCH_SIZE 0)
