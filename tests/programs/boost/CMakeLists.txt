find_library(BOOST_TEST_STATIC libboost_unit_test_framework.a REQUIRED)

# Unoptimised, as Boost's headers take three times as long otherwise.
add_library(boost_cases OBJECT cases.cpp)
target_link_libraries(boost_cases PRIVATE known_program)
set_source_files_properties(cases.cpp main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g1")
add_library(boost_main OBJECT main.cpp)
target_link_libraries(boost_main PRIVATE known_program)
known_program(static SOURCES $<TARGET_OBJECTS:boost_main> LINK boost_cases ${BOOST_TEST_STATIC})
known_program(one_process SOURCES one_process.cpp OPTIONS -O0 -g1 LINK boost_main ${BOOST_TEST_STATIC})
known_program(shared SOURCES main.cpp OPTIONS -O0 -g1 -DBOOST_TEST_DYN_LINK LINK boost_cases boost_unit_test_framework)
known_program(included SOURCES main.cpp OPTIONS -O0 -g0 -DIN_HEADERS LINK boost_cases)
known_program(fiber SOURCES fiber.cpp LINK boost_context)
