caseprof_component(capture
  SOURCES caller.cpp capture.cpp distortion.cpp read_back.cpp section_store.cpp sections.cpp
    attach_targets.cpp attachment.cpp cpu_ledger.cpp hot_source.cpp profile_files.cpp
    namesakes.cpp program_of.cpp section_run.cpp
  USES caseprof_analysis caseprof_profilers caseprof_results)
target_link_libraries(caseprof_capture PRIVATE nlohmann_json::nlohmann_json)
