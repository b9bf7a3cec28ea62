# The programs find the library by a relative path, since an ordinary user runs copies of both.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_UNITY_BUILD ON)
set(strict_warnings -Wpedantic -Wshadow -Wconversion)

known_program(scenarios SOURCES main.cpp windows.cpp calls.cpp faults.cpp repeats.cpp LINK caseprof::caseprof)
known_program(plain_c SOURCES plain_c.c OPTIONS ${strict_warnings} LINK caseprof::caseprof)
known_program(plain_c_asan SOURCES plain_c.c OPTIONS -fsanitize=address LINK caseprof::caseprof -fsanitize=address)
known_program(plain_c_disabled SOURCES plain_c.c OPTIONS ${strict_warnings} -DCASEPROF_DISABLE)
target_include_directories(sections_plain_c_disabled PRIVATE ${PROJECT_SOURCE_DIR}/include)
known_program(gtest_adapter SOURCES gtest_adapter.cpp OPTIONS -O0 LINK caseprof::caseprof GTest::gtest_main)
known_program(benchmark_adapter SOURCES benchmark_adapter.cpp LINK caseprof::caseprof benchmark::benchmark_main)
known_program(corners SOURCES corners.c LINK caseprof::caseprof)
known_program(named_source SOURCES named_source.c)
known_program(generated_code SOURCES generated_code.c)
known_program(own_new SOURCES own_new.cpp LINK caseprof::caseprof)
known_program(asserting SOURCES asserting.cpp LINK caseprof::caseprof)
known_program(asserting_counted SOURCES asserting.cpp
  OPTIONS -finstrument-functions -finstrument-functions-exclude-file-list=include/ LINK caseprof::caseprof)
known_program(idle_plugin MODULE SOURCES idle_plugin.c OPTIONS -finstrument-functions)
known_program(following SOURCES following.cpp OPTIONS -O0 -g1 ${strict_warnings}
  LINK caseprof::caseprof boost_thread boost_chrono)
set_target_properties(sections_following PROPERTIES UNITY_BUILD OFF)
