caseprof_unit_test(analysis SOURCES distribution_test.cpp own_code_test.cpp sum_test.cpp USES caseprof_analysis)
