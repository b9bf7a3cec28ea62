# Only the programs that use a test framework, for scripts/test-newest to build against other versions.
cmake_minimum_required(VERSION 3.25)
project(caseprof_subjects LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(Threads REQUIRED)
find_package(GTest REQUIRED CONFIG)
find_package(benchmark REQUIRED)

set(only_program_folders catch_like counted frameworks timed)
add_subdirectory(../programs tests/programs)
