caseprof_unit_test(formats SOURCES pprof_test.cpp readers_test.cpp svg_test.cpp text_test.cpp wanted_function_test.cpp
  USES caseprof_formats rapidcheck GTest::gmock)
