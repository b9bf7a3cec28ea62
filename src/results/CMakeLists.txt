caseprof_component(results
  SOURCES case_record.cpp comparison_folders.cpp drafts.cpp folder_name.cpp format_1.cpp json.cpp kept_folders.cpp merge.cpp
    merged_runs.cpp notice.cpp notice_sums.cpp notice_table.cpp packed_rounds.cpp
    placement.cpp profile_file.cpp renewal.cpp result_folder.cpp run_record.cpp stored_case.cpp stored_commands.cpp
  USES caseprof_formats caseprof_os)
target_link_libraries(caseprof_results PRIVATE nlohmann_json::nlohmann_json PkgConfig::RE2)
target_compile_definitions(caseprof_results PRIVATE CASEPROF_VERSION="${PROJECT_VERSION}")
