caseprof_unit_test(report SOURCES index_page_test.cpp run_printer_test.cpp USES caseprof_report util)
