find_package(GTest REQUIRED)

add_compile_options(-O2 -g)
add_executable(short_cases short_cases.cpp)
target_link_libraries(short_cases PRIVATE GTest::gtest_main)
