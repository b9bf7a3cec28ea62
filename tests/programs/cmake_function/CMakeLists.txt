# A user's project. It is no part of caseprof's own build.
cmake_minimum_required(VERSION 3.25)
project(profiled C CXX)

if(CASEPROF_SOURCE)
  add_subdirectory(${CASEPROF_SOURCE} caseprof EXCLUDE_FROM_ALL)
else()
  find_package(caseprof REQUIRED)
endif()

add_executable(echoing echoing.c)
caseprof_add_profile(echoing --frequency 499 -k "^(echoing|a b;c)$" -- "two words" -- "a;b")
add_executable(failing echoing.c)
caseprof_add_profile(failing)
