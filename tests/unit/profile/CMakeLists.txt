caseprof_unit_test(profile SOURCES profile_test.cpp USES caseprof_profile)
