caseprof_unit_test(record SOURCES tick_lock_test.cpp USES caseprof_record)
