add_library(caseprof_gate MODULE gate.cpp)
target_link_libraries(caseprof_gate PRIVATE caseprof_in_process caseprof_guards ${CMAKE_DL_LIBS})
target_link_options(caseprof_gate PRIVATE -fno-sanitize=all LINKER:--as-needed,--no-undefined,-z,now)
set_target_properties(caseprof_gate PROPERTIES
  OUTPUT_NAME caseprof-gate
  LIBRARY_OUTPUT_DIRECTORY ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}/caseprof)

# Both libraries are preloaded by a path through this folder; its README says why.
configure_file(before-libasan.txt ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}/caseprof/before-libasan.so/README
  COPYONLY)
