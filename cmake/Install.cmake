# Installs the library and the command for find_package(caseprof) and pkg-config. No file names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/caseprof)
set_target_properties(caseprof_cli PROPERTIES EXPORT_NAME cli)
install(TARGETS caseprof caseprof_cli EXPORT caseprof)
install(TARGETS caseprof_gate caseprof_counting_hooks caseprof_cutter LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/caseprof)
install(FILES src/gate/before-libasan.txt RENAME README DESTINATION ${CMAKE_INSTALL_LIBDIR}/caseprof/before-libasan.so)
install(DIRECTORY include/caseprof TYPE INCLUDE)
install(EXPORT caseprof NAMESPACE caseprof:: FILE caseprofTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(caseprofConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/caseprofConfig.cmake cmake/AddProfile.cmake cmake/CountCalls.cmake
              ${PROJECT_BINARY_DIR}/caseprofConfigVersion.cmake
        DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE includedir_from_libdir)
configure_file(cmake/caseprof.pc.in caseprof.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/caseprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(generated ${PROJECT_BINARY_DIR}/src/cli)
install(FILES ${generated}/caseprof.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/caseprof.bash RENAME caseprof DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/caseprof.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES ${generated}/_caseprof DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

set(documents ${CMAKE_INSTALL_DATADIR}/doc/caseprof)
install(FILES README.md CHANGELOG.md DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})
file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(CONFIGURE OUTPUT copyright @ONLY CONTENT [[
@licence@
The command contains LLVM's demangler, of the LLVM Project, under the Apache License 2.0 with LLVM Exceptions:
https://llvm.org/LICENSE.txt
]])
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION ${documents})
