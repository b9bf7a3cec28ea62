caseprof_unit_test(report SOURCES index_page_test.cpp run_printer_test.cpp USES caseprof_report nlohmann_json::nlohmann_json util)
