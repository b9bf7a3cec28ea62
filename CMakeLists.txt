cmake_minimum_required(VERSION 3.25)
project(caseprof VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A profiler for tests and benchmarks")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "caseprof supports Linux on x86-64, not ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

option(CASEPROF_BUILD_TESTS "Build the tests and the benchmarks" OFF)
option(CASEPROF_BUILD_EXAMPLES "Build the examples" OFF)
option(CASEPROF_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
include(cmake/Package.cmake)
if(CASEPROF_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CASEPROF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
