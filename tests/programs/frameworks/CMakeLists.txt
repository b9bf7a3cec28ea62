# Each source is compiled once, and linked in the ways that detection must tell apart.
add_library(frameworks_objects_options INTERFACE)
target_compile_options(frameworks_objects_options INTERFACE -O0 -g1)
foreach(part gtest_cases gtest_own_main benchmark_cases benchmark_own_main gtest_and_benchmark)
  add_library(frameworks_${part} OBJECT ${part}.cpp)
  target_link_libraries(frameworks_${part}
    PRIVATE known_program frameworks_objects_options GTest::gtest benchmark::benchmark)
  set(${part} $<TARGET_OBJECTS:frameworks_${part}>)
endforeach()

# Debian has these only as archives.
function(shared_copy name archive)
  get_target_property(type ${archive} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    add_library(frameworks_${name} INTERFACE)
    target_link_libraries(frameworks_${name} INTERFACE ${archive} ${ARGN})
    return()
  endif()
  add_library(frameworks_${name} SHARED $<TARGET_OBJECTS:frameworks_nothing>)
  set_target_properties(frameworks_${name} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX)
  target_link_libraries(frameworks_${name}
    PRIVATE -Wl,--whole-archive $<TARGET_FILE:${archive}> -Wl,--no-whole-archive ${ARGN})
endfunction()
file(CONFIGURE OUTPUT nothing.c CONTENT "")
add_library(frameworks_nothing OBJECT ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
shared_copy(gtest GTest::gtest)
shared_copy(gtest_main GTest::gtest_main frameworks_gtest)
shared_copy(benchmark_main benchmark::benchmark_main benchmark::benchmark)

set(unused_gtest -Wl,--undefined=_ZN7testing8UnitTest3RunEv GTest::gtest)

known_program(tests SOURCES ${gtest_cases} ${gtest_own_main} LINK GTest::gtest)
known_program(tests_stripped SOURCES ${gtest_cases} ${gtest_own_main} LINK GTest::gtest -s)
known_program(tests_shared SOURCES ${gtest_cases} ${gtest_own_main} LINK frameworks_gtest -s)
known_program(tests_shared_main SOURCES ${gtest_cases} LINK frameworks_gtest_main frameworks_gtest -s)
known_program(tests_with_benchmark SOURCES ${gtest_cases} ${benchmark_cases}
              LINK GTest::gtest_main benchmark::benchmark -s)

known_program(benchmarks SOURCES ${benchmark_cases} ${benchmark_own_main} LINK benchmark::benchmark)
known_program(benchmarks_shared_main SOURCES ${benchmark_cases} LINK frameworks_benchmark_main benchmark::benchmark -s)
known_program(benchmarks_with_gtest SOURCES ${benchmark_cases} ${gtest_cases}
              LINK benchmark::benchmark_main GTest::gtest -s)

known_program(one_process_tests SOURCES one_process_tests.cpp OPTIONS -O0 -g1 LINK GTest::gtest_main)
known_program(one_process_benchmarks SOURCES one_process_benchmarks.cpp OPTIONS -O0 -g1 LINK benchmark::benchmark_main)

known_program(mixed SOURCES ${gtest_and_benchmark} LINK GTest::gtest benchmark::benchmark)

known_program(tool_with_gtest SOURCES tool.cpp LINK ${unused_gtest})
