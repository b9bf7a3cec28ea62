add_executable(hot_paths hot_paths.cpp)
target_link_libraries(hot_paths PRIVATE caseprof_analysis unwind_own_process GTest::gtest_main)
target_compile_options(hot_paths PRIVATE -O0)
