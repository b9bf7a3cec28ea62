# A user's project, which the tests build against an installed caseprof.
cmake_minimum_required(VERSION 3.16)
project(consumer CXX)
find_package(caseprof 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE caseprof::caseprof)
