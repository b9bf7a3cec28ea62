caseprof_unit_test(suites SOURCES filters_test.cpp reports_test.cpp USES caseprof_suites)
