caseprof_unit_test(compare SOURCES matching_test.cpp statistics_test.cpp USES caseprof_compare)
