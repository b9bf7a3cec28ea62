# Installs the library and the command for find_package(caseprof) and pkg-config. No file names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/caseprof)
target_compile_features(caseprof INTERFACE cxx_std_20)
set_target_properties(caseprof_cli PROPERTIES EXPORT_NAME cli)
add_executable(caseprof::cli ALIAS caseprof_cli)
include(cmake/AddProfile.cmake)
include(cmake/CountCalls.cmake)
install(TARGETS caseprof caseprof_cli EXPORT caseprof)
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
