# The programs find the library by a relative path, since an ordinary user runs copies of both.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_UNITY_BUILD ON)
set(strict_warnings -Wpedantic -Wshadow -Wconversion)

known_program(scenarios SOURCES main.cpp windows.cpp calls.cpp faults.cpp LINK caseprof::caseprof)
known_program(plain_c SOURCES plain_c.c OPTIONS ${strict_warnings} LINK caseprof::caseprof)
known_program(plain_c_asan SOURCES plain_c.c OPTIONS -fsanitize=address LINK caseprof::caseprof -fsanitize=address)
known_program(plain_c_disabled SOURCES plain_c.c OPTIONS ${strict_warnings} -DCASEPROF_DISABLE)
target_include_directories(sections_plain_c_disabled PRIVATE ${PROJECT_SOURCE_DIR}/include)
known_program(gtest_adapter SOURCES gtest_adapter.cpp OPTIONS -O0 LINK caseprof::caseprof GTest::gtest_main)
known_program(benchmark_adapter SOURCES benchmark_adapter.cpp LINK caseprof::caseprof benchmark::benchmark_main)
known_program(corners SOURCES corners.c LINK caseprof::caseprof)
known_program(own_new SOURCES own_new.cpp LINK caseprof::caseprof)
