add_library(caseprof_gate MODULE gate.cpp)
target_link_libraries(caseprof_gate PRIVATE caseprof_in_process)
target_link_options(caseprof_gate PRIVATE -fno-sanitize=all LINKER:--as-needed,--no-undefined)
set_target_properties(caseprof_gate PROPERTIES
  OUTPUT_NAME caseprof-gate
  LIBRARY_OUTPUT_DIRECTORY ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}/caseprof)
