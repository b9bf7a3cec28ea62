caseprof_unit_test(analysis SOURCES own_code_test.cpp USES caseprof_analysis)
