caseprof_unit_test(results SOURCES folder_name_test.cpp json_test.cpp notice_test.cpp result_folder_test.cpp
  USES caseprof_results)
