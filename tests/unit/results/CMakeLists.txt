caseprof_unit_test(results SOURCES folder_name_test.cpp format_1_test.cpp json_test.cpp notice_test.cpp result_folder_test.cpp
  USES caseprof_process caseprof_results)
target_compile_definitions(results_test PRIVATE RELEASED_CASES="${PROJECT_SOURCE_DIR}/tests/fixtures/format-1/cases")
