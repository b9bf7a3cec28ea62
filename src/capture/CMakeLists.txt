caseprof_component(capture
  SOURCES attach_targets.cpp attachment.cpp caller.cpp capture.cpp cpu_ledger.cpp distortion.cpp hot_source.cpp
    profile_files.cpp program_of.cpp
  USES caseprof_analysis caseprof_profilers caseprof_results)
target_link_libraries(caseprof_capture PRIVATE nlohmann_json::nlohmann_json)
