caseprof_unit_test(compare SOURCES cause_test.cpp decision_test.cpp matching_test.cpp statistics_test.cpp USES caseprof_compare)
