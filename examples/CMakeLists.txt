# An ordinary little project: nothing here links to caseprof or is built specially for it.
find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

add_compile_options(-O2 -g)
add_library(word_index STATIC word_index.cpp sample_text.cpp)

add_executable(word_index_test word_index_test.cpp)
target_link_libraries(word_index_test PRIVATE word_index GTest::gtest_main)

add_executable(word_index_benchmark word_index_benchmark.cpp)
target_link_libraries(word_index_benchmark PRIVATE word_index benchmark::benchmark_main)

add_subdirectory(sections)
add_subdirectory(spans)
