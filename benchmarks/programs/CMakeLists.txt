find_package(GTest REQUIRED)

add_compile_options(-O2 -g)
add_executable(short_cases short_cases.cpp)
target_link_libraries(short_cases PRIVATE GTest::gtest_main)
add_executable(compared_cases short_cases.cpp)
target_compile_definitions(compared_cases PRIVATE CASE_COUNT=300)
target_link_libraries(compared_cases PRIVATE GTest::gtest_main)

add_executable(many_tests many_tests.cpp)
target_link_libraries(many_tests PRIVATE GTest::gtest)
add_executable(forking forking.cpp)
target_link_libraries(forking PRIVATE Threads::Threads)

find_package(benchmark REQUIRED)
add_executable(containers_main containers_main.cpp)
add_executable(containers_benchmark containers_benchmark.cpp)
target_link_libraries(containers_benchmark PRIVATE benchmark::benchmark)

add_executable(section_cost section_cost.cpp)
target_link_libraries(section_cost PRIVATE caseprof::caseprof)

add_executable(steady_work steady_work.cpp)
target_link_libraries(steady_work PRIVATE Threads::Threads)

add_executable(paused_work paused_work.cpp)
target_link_libraries(paused_work PRIVATE benchmark::benchmark)

add_executable(span_cost span_cost.cpp)
target_link_libraries(span_cost PRIVATE caseprof::caseprof)

add_executable(many_calls many_calls.c)
target_compile_options(many_calls PRIVATE -finstrument-functions)

add_executable(planted planted.cpp)
target_link_libraries(planted PRIVATE benchmark::benchmark)

add_executable(slowdowns slowdowns.cpp)

add_executable(growing growing.c)
target_link_libraries(growing PRIVATE Threads::Threads)

# Its comparison compiles it. This target is for the linter.
add_library(large_unit OBJECT EXCLUDE_FROM_ALL large_unit.cpp)

add_executable(lock_cost lock_cost.cpp)
target_link_libraries(lock_cost PRIVATE Threads::Threads)

# LLVM's static initializers allocate from some thousand places.
find_library(LLVM_LIBRARY LLVM HINTS ${llvm_libraries})
if(LLVM_LIBRARY)
  add_executable(large_program short_cases.cpp)
  target_link_libraries(large_program PRIVATE GTest::gtest_main -Wl,--no-as-needed ${LLVM_LIBRARY})
endif()
