caseprof_unit_test(revisions SOURCES bisect_test.cpp USES caseprof_revisions)
