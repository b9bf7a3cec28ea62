caseprof_component(revisions
  SOURCES bisect.cpp builds.cpp changed_lines.cpp checkout.cpp git.cpp history_files.cpp history_steps.cpp
    measured_commit.cpp
  USES caseprof_runner PkgConfig::RE2)
target_link_libraries(caseprof_revisions PRIVATE nlohmann_json::nlohmann_json)
