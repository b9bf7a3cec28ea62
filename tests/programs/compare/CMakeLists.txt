set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Two builds of each program. What differs between them is all in work.c.
foreach(part tests benchmarks)
  add_library(compare_${part} OBJECT ${part}.cpp)
  target_link_libraries(compare_${part} PRIVATE known_program frameworks_objects_options GTest::gtest benchmark::benchmark)
endforeach()
set(old 0)
set(new 1)
foreach(build old new)
  known_program(tests_${build} SOURCES work.c $<TARGET_OBJECTS:compare_tests> OPTIONS -DIS_NEW=${${build}} LINK GTest::gtest_main)
  known_program(benchmarks_${build} SOURCES work.c $<TARGET_OBJECTS:compare_benchmarks> OPTIONS -DIS_NEW=${${build}}
                LINK benchmark::benchmark_main)
  known_program(sections_${build} SOURCES sections.c work.c OPTIONS -DIS_NEW=${${build}} LINK caseprof::caseprof)
  set_target_properties(compare_tests_${build} compare_benchmarks_${build} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
known_program(counted SOURCES counted.c OPTIONS -finstrument-functions)
known_program(allocating SOURCES allocating.c work.c OPTIONS -DIS_NEW=1)
