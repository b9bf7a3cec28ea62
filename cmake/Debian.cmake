# `cpack` makes a .deb for the release of Debian or Ubuntu that built it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The caseprof authors" CACHE STRING "The package's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for tests and benchmarks")
set(CPACK_PACKAGE_DESCRIPTION
"caseprof runs each case of a suite of tests or benchmarks in C++, Rust or
Python and gives it a flame graph of CPU time, waiting or memory, without
a rebuild, frame pointers or root. It also attaches to running processes, and
finds the function that made one build slower than another.

The package holds the command, and the library with its C and C++ headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian_layout.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "valgrind, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libc6-dbg, libdebuginfod1")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
