set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

known_program(deny SOURCES deny.c)
known_program(plugin MODULE SOURCES plugin.c)
known_program(death_tests SOURCES death_tests.cpp OPTIONS -O0 LINK GTest::gtest_main)
known_program(static_split SOURCES ../sampler/split.c LINK -static)

add_library(behaviour_all_habits OBJECT calls.c signals.c threads.c throwing.cpp work.c)
target_link_libraries(behaviour_all_habits PRIVATE known_program)
target_link_options(behaviour_all_habits INTERFACE -rdynamic)
known_program(habits SOURCES main.c LINK behaviour_all_habits)
known_program(habits_in_section SOURCES main.c OPTIONS -DIN_SECTION LINK behaviour_all_habits caseprof::caseprof)

foreach(compiler gcc clang)
  foreach(sanitizer address thread)
    known_program_built_by(${compiler} ${compiler}_${sanitizer} sanitized.c -fsanitize=${sanitizer} -pthread)
  endforeach()
endforeach()
