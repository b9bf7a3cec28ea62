set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Two builds of each program. What differs between them is all in work.c.
foreach(part tests benchmarks)
  add_library(counted_${part} OBJECT ${part}.cpp)
  target_link_libraries(counted_${part} PRIVATE known_program frameworks_objects_options GTest::gtest benchmark::benchmark)
endforeach()
set(old 0)
set(new 1)
foreach(build old new)
  known_program(tests_${build} SOURCES work.c $<TARGET_OBJECTS:counted_tests> OPTIONS -DIS_NEW=${${build}} LINK GTest::gtest_main)
  known_program(benchmarks_${build} SOURCES work.c $<TARGET_OBJECTS:counted_benchmarks> OPTIONS -DIS_NEW=${${build}}
                LINK benchmark::benchmark_main)
  set_target_properties(counted_tests_${build} counted_benchmarks_${build} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
known_program(static SOURCES command.c work.c OPTIONS -DIS_NEW=0 LINK -static)
known_program_built_by(clang dwarf5 command.c -gdwarf-5 -DIS_NEW=0 ${CMAKE_CURRENT_SOURCE_DIR}/work.c)
