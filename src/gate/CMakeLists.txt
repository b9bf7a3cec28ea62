caseprof_preloaded(gate gate.cpp ../probe/guards/passing_host.cpp)
target_link_libraries(caseprof_gate PRIVATE caseprof_guards)

# The libraries are preloaded by a path through this folder; its README says why.
configure_file(before-libasan.txt ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}/caseprof/before-libasan.so/README
  COPYONLY)
